// Rates overloads, and explains a call that none fits best.
#include "core/overloads/overload.hpp"

#include "core/support/text.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace kiln::core {
namespace {

/// Lower is better.
struct rating {
  enum class fit : std::uint8_t { viable, bad_argument, bad_count };

  fit outcome = fit::viable;
  std::size_t distance = 0;               ///< of the arguments that rule it out
  std::array<std::size_t, 3> counts = {}; ///< unsafe, safe, promote
  std::array<std::size_t, 2> weak = {};   ///< changes of kind, and bytes lost
  std::size_t bad_position = 0;

  auto operator<=>(const rating&) const = default;
};

conversion worst_allowed(overload_mode mode) {
  if (mode == overload_mode::exact_only)
    return conversion::exact;
  return mode == overload_mode::no_unsafe ? conversion::safe : conversion::unsafe;
}

std::size_t required_count(const candidate& target) {
  return target.parameters.size() - std::min(target.default_count, target.parameters.size());
}

/// An array whose only fault is its layout or constness is nearer than one of other elements.
std::size_t distance_between(type from, type to) {
  if (from.kind() != to.kind())
    return 4;
  if (to.kind() != type_kind::array)
    return 2;
  return 1 + (from.element().matches(to.element()) ? 0 : 2) + (from.rank() == to.rank() ? 0 : 1);
}

void rate_weak(type from, type to, rating& made) {
  const type wanted = to.kind() == type_kind::optional ? to.element() : to;
  made.weak[0] +=
      wanted.is_integer() != from.is_integer() || wanted.is_floating() != from.is_floating();
  made.weak[1] += from.size() - std::min(from.size(), wanted.size());
}

rating rate(const overload_call& call, const candidate& target) {
  const std::size_t count = call.arguments.size();
  if (count < required_count(target) || count > target.parameters.size())
    return {rating::fit::bad_count,
            std::max(count, required_count(target)) - std::min(count, target.parameters.size())};
  rating made;
  for (std::size_t i = 0; i < count; ++i) {
    const conversion kind = call.rules->rate(call.arguments[i], target.parameters[i]);
    if (kind > worst_allowed(call.mode)) {
      if (std::exchange(made.outcome, rating::fit::bad_argument) == rating::fit::viable)
        made.bad_position = i;
      made.distance += distance_between(call.arguments[i], target.parameters[i]);
    } else if (kind != conversion::exact) {
      ++made.counts[static_cast<std::size_t>(conversion::unsafe) - static_cast<std::size_t>(kind)];
      if (call.is_weak(i))
        rate_weak(call.arguments[i], target.parameters[i], made);
    }
  }
  return made;
}

std::string signature(std::string_view name, const candidate& target) {
  std::size_t position = 0;
  const auto show = [&](type parameter) {
    return parameter.spelling() + (position++ < required_count(target) ? "" : " = default");
  };
  return std::string(name) + "(" + join(target.parameters, show) + ")" +
         (target.location.empty() ? "" : " at " + target.location);
}

std::string explain_count(const overload_call& call, const candidate& target) {
  const std::size_t most = target.parameters.size();
  const std::size_t least = required_count(target);
  return "takes " + (least == most ? "" : std::to_string(least) + " to ") + std::to_string(most) +
         (least == 1 && most == 1 ? " argument" : " arguments") + ", not " +
         std::to_string(call.arguments.size());
}

std::string explain_argument(const overload_call& call, const candidate& target, std::size_t i) {
  const type from = call.arguments[i];
  const type to = target.parameters[i];
  const conversion kind = call.rules->rate(from, to);
  const std::string subject = "argument " + std::to_string(i + 1) + ": " + from.spelling();
  if (kind == conversion::none)
    return subject + " does not convert to " + to.spelling();
  return subject + " to " + to.spelling() + " is " +
         (kind == conversion::promote ? "a promotion" : std::string(spelling(kind))) + ", and " +
         (call.mode == overload_mode::exact_only ? "only exact matches are allowed"
                                                 : "unsafe conversions are not allowed");
}

std::string explain(const overload_call& call, const candidate& target, const rating& rated) {
  if (rated.outcome == rating::fit::bad_count)
    return explain_count(call, target);
  if (rated.outcome == rating::fit::bad_argument)
    return explain_argument(call, target, rated.bad_position);
  if (rated == rating())
    return "exact";
  return std::to_string(rated.counts[0]) + " unsafe, " + std::to_string(rated.counts[1]) +
         " safe, " + std::to_string(rated.counts[2]) + " promoting";
}

/// For each candidate, its rating and its line of a failure.
std::vector<std::pair<rating, std::string>> lines_for(const overload_call& call,
                                                      std::span<const candidate> candidates) {
  std::vector<std::pair<rating, std::string>> lines;
  lines.reserve(candidates.size());
  for (const candidate& target : candidates) {
    const rating rated = rate(call, target);
    lines.emplace_back(rated, signature(call.name, target) + ": " + explain(call, target, rated));
  }
  return lines;
}

failure explain_failure(const overload_call& call, std::span<const candidate> candidates,
                        bool is_ambiguous) {
  auto lines = lines_for(call, candidates);
  std::ranges::sort(lines);

  const std::string name = "'" + std::string(call.name) + "'";
  const std::string passed = "(" + join(call.arguments, std::mem_fn(&type::spelling)) + ")";
  std::string message = is_ambiguous ? "the call of " + name + " with " + passed + " is ambiguous"
                                     : "no overload of " + name + " takes " + passed;
  message += lines.empty() ? "; there are no candidates" : "; candidates:";
  for (const auto& [rated, text] : lines)
    message += "\n  " + text + (is_ambiguous && rated == lines[0].first ? " (tied)" : "");
  return {std::move(message)};
}

} // namespace

std::vector<std::size_t> best_candidates(const overload_call& call,
                                         std::span<const candidate> candidates) {
  std::vector<std::size_t> best;
  rating best_rating;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const rating rated = rate(call, candidates[i]);
    if (rated.outcome != rating::fit::viable || (!best.empty() && rated > best_rating))
      continue;
    if (rated < best_rating)
      best.clear();
    best_rating = rated;
    best.push_back(i);
  }
  return best;
}

std::size_t nearest_candidate(const overload_call& call, std::span<const candidate> candidates) {
  const auto lines = lines_for(call, candidates);
  return static_cast<std::size_t>(std::ranges::min_element(lines) - lines.begin());
}

result<std::size_t> resolve_overload(const overload_call& call,
                                     std::span<const candidate> candidates) {
  const std::vector<std::size_t> best = best_candidates(call, candidates);
  if (best.size() == 1)
    return best[0];
  return explain_failure(call, candidates, !best.empty());
}

} // namespace kiln::core
