// Makes types: checks their parts, normalises them and works out their layout.
#include "core/support/arithmetic.hpp"
#include "core/types/type_node.hpp"

#include <algorithm>
#include <bit>
#include <memory>
#include <tuple>

namespace kiln::core {
namespace {

constexpr std::size_t simple_kind_count = static_cast<std::size_t>(type_kind::pyobject) + 1;

const type_node* simple_node(type_kind kind) {
  static const auto nodes = [] {
    constexpr std::array<std::uint8_t, simple_kind_count> sizes = {
        1, 1, 2, 4, 8, 16, 1, 2, 4, 8, 16, 1, 1, 2, 2, 4, 8, 8, 16, 0, 8, 8};
    std::array<const type_node*, simple_kind_count> made{};
    for (std::size_t i = 0; i < simple_kind_count; ++i) {
      const auto each = static_cast<type_kind>(i);
      const bool is_complex = each == type_kind::complex64 || each == type_kind::complex128;
      const std::uint64_t alignment = std::max(is_complex ? sizes[i] / 2 : sizes[i], 1);
      made[i] = &node_of(*intern({.kind = each, .size = sizes[i], .alignment = alignment}));
    }
    return made;
  }();
  return nodes.at(static_cast<std::size_t>(kind));
}

bool is_void(type value) { return value.kind() == type_kind::void_type; }
failure holds_void() { return {"only a pointer can refer to void"}; }

/// `value` as it lies in memory that `holder` describes.
result<type> in_memory(type value, std::string_view holder) {
  if (!value.has_fixed_layout())
    return failure{std::string(holder) + " cannot hold " + value.spelling() +
                   ", because the layout of a tuple or an optional is not part of its type"};
  return value.as_record();
}

/// Lays `members` out as a C struct would.
result<type> intern_in_order(type_kind kind, std::vector<type> members, std::uint64_t tail_bytes) {
  std::uint64_t end = 0;
  std::uint64_t alignment = 1;
  for (const type member : members) {
    if (is_void(member))
      return holds_void();
    end = std::min(align_up(end, member.alignment()) + member.size(), 2 * max_type_bytes);
    alignment = std::max(alignment, member.alignment());
  }
  return intern({.kind = kind,
                 .size = align_up(end + tail_bytes, alignment),
                 .alignment = alignment,
                 .members = std::move(members)});
}

/// The strictest alignment among `fields`; nothing if one is misplaced for its own.
std::optional<std::uint64_t> natural_alignment(std::span<const field> fields, std::uint64_t size) {
  std::uint64_t alignment = 1;
  for (const field& member : fields) {
    if (member.offset % member.type.alignment() != 0)
      return std::nullopt;
    alignment = std::max(alignment, member.type.alignment());
  }
  return size % alignment == 0 ? std::optional(alignment) : std::nullopt;
}

result<type> intern_fields(type_kind kind, std::vector<field> fields, std::uint64_t size,
                           bool aligned) {
  for (field& member : fields) {
    if (is_void(member.type))
      return holds_void();
    const result<type> held =
        kind == type_kind::record ? in_memory(member.type, "a record") : member.type.as_structure();
    if (!held)
      return held.error();
    member.type = *held;
    // A library's tuple may be smaller than a C struct of its members.
    const std::uint64_t extent = held->has_fixed_layout() ? held->size() : 0;
    if (saturating_add(member.offset, extent) > size)
      return failure{"field '" + member.name + "' ends past the " + std::to_string(size) +
                     " bytes of its struct"};
  }
  std::ranges::sort(fields, [](const field& a, const field& b) {
    return std::tie(a.offset, a.name, a.type.spelling()) <
           std::tie(b.offset, b.name, b.type.spelling());
  });
  const std::optional<std::uint64_t> natural = natural_alignment(fields, size);
  if (aligned && !natural)
    return failure{"an aligned record has a misaligned field or size"};
  return intern({.kind = kind,
                 .size = size,
                 .alignment = kind == type_kind::structure || aligned ? natural.value_or(1) : 1,
                 .fields = std::move(fields),
                 .is_aligned = aligned});
}

/// Applies `convert` to the element of the nested array `whole`.
result<type> with_element(type whole, result<type> (type::*convert)() const) {
  const result<type> element = (whole.element().*convert)();
  if (!element)
    return element.error();
  if (*element == whole.element())
    return whole;
  return type::nested_array(*element, {whole.shape().begin(), whole.shape().end()});
}

array_table& arrays_of(const type_node& element) {
  array_table* table = element.arrays.load(std::memory_order_acquire);
  if (table)
    return *table;
  auto fresh = std::make_unique<array_table>();
  return element.arrays.compare_exchange_strong(table, fresh.get()) ? *fresh.release() : *table;
}

} // namespace

type::type() : type(type_kind::void_type) {}
type::type(type_kind kind) : node_(simple_node(kind)) {}

std::optional<type> type::integer(std::uint64_t bits, bool is_signed) {
  if (bits < 8 || bits > 128 || !std::has_single_bit(bits))
    return std::nullopt;
  const type_kind narrowest = is_signed ? type_kind::int8 : type_kind::uint8;
  return type(static_cast<type_kind>(static_cast<int>(narrowest) + std::countr_zero(bits / 8)));
}

type type::datetime(time_unit unit) {
  return *intern({.kind = type_kind::datetime, .size = 8, .alignment = 8, .unit = unit});
}

type type::timedelta(time_unit unit) {
  return *intern({.kind = type_kind::timedelta, .size = 8, .alignment = 8, .unit = unit});
}

result<type> type::chars(std::uint64_t count) {
  return intern({.kind = type_kind::chars, .size = count});
}

result<type> type::unichars(std::uint64_t count) {
  return intern(
      {.kind = type_kind::unichars, .size = saturating_multiply(count, 4), .alignment = 4});
}

result<type> type::enumeration(std::string name, type underlying) {
  if (!underlying.is_integer() && underlying.kind() != type_kind::boolean)
    return failure{"an enum's underlying type is an integer, not " + underlying.spelling()};
  return intern({.kind = type_kind::enumeration,
                 .size = underlying.size(),
                 .alignment = underlying.alignment(),
                 .name = std::move(name),
                 .members = {underlying}});
}

result<type> type::opaque(std::string name, std::uint64_t size, std::uint64_t alignment) {
  if (!std::has_single_bit(alignment) || alignment > max_type_bytes || size % alignment != 0)
    return failure{"the alignment of '" + name + "' is not a power of two that divides its size"};
  return intern(
      {.kind = type_kind::opaque, .size = size, .alignment = alignment, .name = std::move(name)});
}

result<type> type::omitted(std::string value) {
  return intern({.kind = type_kind::omitted, .name = std::move(value)});
}

result<type> type::optional(type payload) {
  return intern_in_order(type_kind::optional, {payload}, 1);
}

result<type> type::tuple(std::vector<type> members) {
  return intern_in_order(type_kind::tuple, std::move(members), 0);
}

result<type> type::nested_array(type element, std::vector<std::uint64_t> shape) {
  if (element.kind() == type_kind::nested_array) {
    shape.insert(shape.end(), element.shape().begin(), element.shape().end());
    element = element.element();
  }
  if (is_void(element))
    return holds_void();
  if (shape.empty() || shape.size() > max_rank)
    return failure{"a nested array has 1 to " + std::to_string(max_rank) + " dimensions"};
  std::uint64_t size = element.size();
  for (const std::uint64_t extent : shape)
    size = saturating_multiply(size, extent);
  const auto rank = static_cast<unsigned>(shape.size());
  return intern({.kind = type_kind::nested_array,
                 .size = size,
                 .alignment = element.alignment(),
                 .members = {element},
                 .shape = std::move(shape),
                 .rank = rank,
                 .layout = array_layout::c_order});
}

result<type> type::structure(std::vector<field> fields, std::uint64_t size) {
  return intern_fields(type_kind::structure, std::move(fields), size, false);
}

result<type> type::record(std::vector<field> fields, std::uint64_t size, bool aligned) {
  return intern_fields(type_kind::record, std::move(fields), size, aligned);
}

result<type> type::pointer(type pointee, bool is_const) {
  const result<type> held = in_memory(pointee, "a pointer");
  if (!held)
    return held.error();
  return intern({.kind = type_kind::pointer,
                 .size = 8,
                 .alignment = 8,
                 .members = {*held},
                 .is_const = is_const});
}

result<type> type::array(type element, unsigned rank, array_layout layout, bool is_const) {
  if (rank > max_rank)
    return failure{"an array has at most " + std::to_string(max_rank) + " dimensions"};
  if (rank == 0 || (rank == 1 && layout == array_layout::f_order))
    layout = array_layout::c_order;
  const std::size_t index = (std::size_t{rank} * 3 + static_cast<std::size_t>(layout)) * 2;
  std::atomic<const type_node*>& slot = arrays_of(*element.node_)[index + (is_const ? 1 : 0)];
  if (const type_node* known = slot.load(std::memory_order_acquire))
    return type(known);

  if (is_void(element))
    return holds_void();
  const result<type> held = in_memory(element, "an array");
  if (!held)
    return held.error();
  result<type> made = intern({.kind = type_kind::array,
                              .size = 8 + 16 * std::uint64_t{rank},
                              .alignment = 8,
                              .members = {*held},
                              .rank = rank,
                              .layout = layout,
                              .is_const = is_const});
  if (made)
    slot.store(made->node_, std::memory_order_release);
  return made;
}

result<type> type::as_record() const {
  if (kind() == type_kind::structure)
    return record(node_->fields, size(), natural_alignment(fields(), size()).has_value());
  return kind() == type_kind::nested_array ? with_element(*this, &type::as_record) : *this;
}

result<type> type::as_structure() const {
  if (kind() == type_kind::record)
    return structure(node_->fields, size());
  return kind() == type_kind::nested_array ? with_element(*this, &type::as_structure) : *this;
}

std::optional<time_unit> time_unit_of_period(std::int64_t numerator, std::int64_t denominator) {
  using enum time_unit;
  constexpr std::pair<time_unit, std::int64_t> multiples[] = {
      {W, 604800}, {D, 86400}, {h, 3600}, {m, 60}, {s, 1}};
  for (const auto& [unit, seconds] : multiples)
    if (numerator == seconds && denominator == 1)
      return unit;
  std::int64_t ticks = 1;
  for (const time_unit unit : {ms, us, ns, ps, fs, as}) {
    ticks *= 1000;
    if (numerator == 1 && denominator == ticks)
      return unit;
  }
  return std::nullopt;
}

} // namespace kiln::core
