#include "src/dispatch/keywords.hpp"

#include "core/support/text.hpp"
#include "src/support/fail.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace kiln::runtime {

core::result<std::vector<std::size_t>> order_of_call(const core::kernel& target, std::size_t count,
                                                     std::string_view keywords) {
  const std::vector<core::parameter>& parameters = target.parameters;
  std::vector<std::size_t> order(parameters.size());
  std::iota(order.begin(), order.end(), 0);
  if (keywords.empty())
    return order;

  const auto refusal = [&](const auto&... why) {
    return core::failure{concat(target.name, "(",
                                core::join(parameters, std::mem_fn(&core::parameter::name)),
                                "): ", why...)};
  };
  auto next = order.begin() + std::min(std::ssize(order), static_cast<std::ptrdiff_t>(count) -
                                                              std::ranges::count(keywords, ' '));
  for (; !keywords.empty(); keywords.remove_prefix(keywords.find(' ') + 1), ++next) {
    const std::string_view name = keywords.substr(0, keywords.find(' '));
    const auto found = std::ranges::find(
        order, name, [&](std::size_t each) -> std::string_view { return parameters[each].name; });
    if (found == order.end())
      return refusal("it has no parameter '", name, "'");
    if (found < next)
      return refusal("'", name, "' is also given by position");
    std::rotate(next, found, found + 1);
  }
  for (; next != order.end(); ++next)
    if (!parameters[*next].default_value)
      return refusal("'", parameters[*next].name, "' is missing");
  return order;
}

} // namespace kiln::runtime
