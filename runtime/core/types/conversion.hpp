// How well one type converts to another, by numba's rules.
#pragma once

#include "core/types/conversion_kind.hpp"
#include "core/types/type.hpp"

#include <unordered_map>

namespace kiln::core {

std::string_view spelling(conversion kind);

/// A set of rules, closed transitively: a chain is as good as its worst step, and the best chain
/// counts. The order in which rules are added makes no difference.
class conversion_rules {
public:
  /// numba's rules, with `bfloat16`, 8-bit floats and 128-bit integers. Copy it to extend it.
  static const conversion_rules& standard();

  /// Refuses a rule for which Kiln could not convert a value, and the kinds `exact` and `none`.
  [[nodiscard]] std::optional<failure> add(type from, type to, conversion kind);

  /// Also covers arrays, pointers, tuples and optionals, which need no rules of their own.
  conversion rate(type from, type to) const;

private:
  void close_over(type from, type to, conversion kind);
  conversion chain(type from, type to) const;

  std::unordered_map<type, std::unordered_map<type, conversion>> chains_;
};

} // namespace kiln::core
