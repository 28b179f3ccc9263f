#include "core/overloads/overload_set.hpp"

#include <algorithm>

namespace kiln::core {

type overload_set::parse(std::string_view spelling) {
  const result<type> parsed = parse_type(spelling);
  if (!parsed)
    problem_ = parsed.error();
  return parsed ? *parsed : type();
}

void overload_set::add(const kernel& description) {
  candidate& added = candidates_.emplace_back();
  added.location = description.location;
  for (const parameter& each : description.parameters) {
    added.parameters.push_back(parse(each.type));
    added.default_count = each.default_value ? added.default_count + 1 : 0;
  }
}

void overload_set::add_rules(std::span<const conversion_rule> rules) {
  for (const conversion_rule& rule : rules) {
    if (!extended_)
      extended_ = conversion_rules::standard();
    if (auto refusal = extended_->add(parse(rule.from), parse(rule.to), rule.kind))
      problem_ = std::move(refusal);
  }
}

result<std::size_t> overload_set::resolve(std::string_view name, std::span<const type> arguments,
                                          overload_mode mode, std::uint64_t weak) const {
  if (problem_)
    return *problem_;
  // The plugin may see only a declaration, whose place is not the definition's. So that both give
  // one message, a place is shown only where nothing else tells two candidates apart.
  std::vector<candidate> shown = candidates_;
  for (candidate& each : shown)
    if (std::ranges::count(candidates_, each.parameters, &candidate::parameters) == 1)
      each.location.clear();
  return resolve_overload({name, arguments, mode, &rules(), weak}, shown);
}

std::size_t overload_set::nearest(std::span<const type> arguments, overload_mode mode) const {
  return nearest_candidate({"", arguments, mode, &rules()}, candidates_);
}

const conversion_rules& overload_set::rules() const {
  return extended_ ? *extended_ : conversion_rules::standard();
}

} // namespace kiln::core
