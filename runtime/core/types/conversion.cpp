// The standard conversion rules, their closure, and the rules for composite types.
#include "core/types/conversion.hpp"

#include "core/types/scalar.hpp"

#include <algorithm>

namespace kiln::core {
namespace {

using enum conversion;

struct rule {
  type_kind from;
  type_kind to;
  conversion kind;
};

/// The way back is unsafe, except that there is none from a complex type to a real one.
constexpr rule standard_rules[] = {
    {type_kind::boolean, type_kind::int8, safe},
    {type_kind::boolean, type_kind::uint8, safe},
    {type_kind::int8, type_kind::int16, promote},
    {type_kind::int16, type_kind::int32, promote},
    {type_kind::int32, type_kind::int64, promote},
    {type_kind::int64, type_kind::int128, promote},
    {type_kind::uint8, type_kind::uint16, promote},
    {type_kind::uint16, type_kind::uint32, promote},
    {type_kind::uint32, type_kind::uint64, promote},
    {type_kind::uint64, type_kind::uint128, promote},
    {type_kind::uint8, type_kind::int16, safe},
    {type_kind::uint16, type_kind::int32, safe},
    {type_kind::uint32, type_kind::int64, safe},
    {type_kind::uint64, type_kind::int128, safe},
    {type_kind::int8, type_kind::float16, safe},
    {type_kind::int16, type_kind::float32, safe},
    {type_kind::int32, type_kind::float64, safe},
    {type_kind::int64, type_kind::float64, safe},
    {type_kind::uint64, type_kind::float64, safe},
    {type_kind::int8, type_kind::bfloat16, safe},
    {type_kind::uint8, type_kind::bfloat16, safe},
    {type_kind::bfloat16, type_kind::float32, safe},
    {type_kind::float8_e4m3, type_kind::bfloat16, safe},
    {type_kind::float8_e5m2, type_kind::bfloat16, safe},
    {type_kind::float8_e4m3, type_kind::float16, promote},
    {type_kind::float8_e5m2, type_kind::float16, promote},
    {type_kind::float16, type_kind::float32, promote},
    {type_kind::float32, type_kind::float64, promote},
    {type_kind::float32, type_kind::complex64, safe},
    {type_kind::float64, type_kind::complex128, safe},
    {type_kind::complex64, type_kind::complex128, promote},
};

/// Between two arrays or two pointers: constness may be added, and layout or target forgotten.
conversion rate_address(type from, type to) {
  const bool keeps_elements =
      from.element().matches(to.element()) || to.element().kind() == type_kind::void_type;
  const bool keeps_layout = from.layout() == to.layout() || to.layout() == array_layout::strided;
  const bool keeps_const = to.is_const() || !from.is_const();
  return keeps_elements && keeps_layout && keeps_const && from.rank() == to.rank() ? safe : none;
}

} // namespace

std::string_view spelling(conversion kind) {
  constexpr std::string_view names[] = {"exact", "promote", "safe", "unsafe", "none"};
  return names[static_cast<std::size_t>(kind)];
}

const conversion_rules& conversion_rules::standard() {
  // Never destroyed: kernels are launched from static destructors too.
  static const conversion_rules* const rules = [] {
    auto* made = new conversion_rules;
    for (const rule& each : standard_rules) {
      const type narrow(each.from);
      const type wide(each.to);
      made->close_over(narrow, wide, each.kind);
      if (narrow.is_complex() == wide.is_complex())
        made->close_over(wide, narrow, unsafe);
    }
    return made;
  }();
  return *rules;
}

std::optional<failure> conversion_rules::add(type from, type to, conversion kind) {
  if (kind == exact || kind == none)
    return failure{"a conversion rule is promote, safe or unsafe, not " +
                   std::string(spelling(kind))};
  if (!can_convert_scalar(from, to))
    return failure{"no value of " + from.spelling() + " can be converted to " + to.spelling() +
                   "; rules are for numbers, enums and times"};
  close_over(from, to, kind);
  return std::nullopt;
}

void conversion_rules::close_over(type from, type to, conversion kind) {
  chains_[from].emplace(from, exact);
  chains_[to].emplace(to, exact);
  // Each new chain is a known one to `from`, this rule, and a known one from `to`.
  const auto onward = chains_[to];
  for (auto& [start, ends] : chains_) {
    const conversion before = std::max(chain(start, from), kind);
    if (before == none)
      continue;
    for (const auto& [end, after] : onward) {
      conversion& best = ends.try_emplace(end, none).first->second;
      best = std::min(best, std::max(before, after));
    }
  }
}

conversion conversion_rules::chain(type from, type to) const {
  const auto ends = chains_.find(from);
  if (ends == chains_.end())
    return none;
  const auto found = ends->second.find(to);
  return found == ends->second.end() ? none : found->second;
}

conversion conversion_rules::rate(type from, type to) const {
  if (from.matches(to))
    return exact;
  const bool from_optional = from.kind() == type_kind::optional;
  if (to.kind() == type_kind::optional) {
    if (from.kind() == type_kind::none)
      return promote;
    return std::max(rate(from_optional ? from.element() : from, to.element()), promote);
  }
  if (from_optional)
    return std::max(rate(from.element(), to), unsafe);
  if (from.kind() == type_kind::none && to.kind() == type_kind::pointer)
    return safe;
  if (from.kind() == to.kind() &&
      (to.kind() == type_kind::array || to.kind() == type_kind::pointer))
    return rate_address(from, to);
  if (from.kind() == type_kind::tuple && to.kind() == type_kind::tuple) {
    conversion worst = from.members().size() == to.members().size() ? exact : none;
    for (std::size_t i = 0; worst != none && i < to.members().size(); ++i)
      worst = std::max(worst, rate(from.members()[i], to.members()[i]));
    return worst;
  }
  // A chain through a number may join two times whose units have no ratio.
  return can_convert_scalar(from, to) ? chain(from, to) : none;
}

} // namespace kiln::core
