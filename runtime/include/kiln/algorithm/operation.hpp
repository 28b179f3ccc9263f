// Operations as objects, and the orders of sorting.
#pragma once

#include <kiln/detail/named_operation.hpp>
#include <kiln/half.hpp>

namespace kiln {

/// A function as an object that a kernel can take, as in `std::views::transform(operation<f>)`.
template <auto Function>
inline constexpr detail::named_operation<Function> operation{};

namespace detail::algorithm {

struct ascending_order {
  template <class A, class B>
  KILN_DETAIL_INLINE constexpr auto operator()(const A& a, const B& b) const
      -> decltype(bool(a < b)) {
    if constexpr (std::is_floating_point_v<B> || half<B>)
      return a < b || (b != b && a == a); // NOLINT(misc-redundant-expression)
    else
      return a < b;
  }
};

struct descending_order {
  template <class A, class B>
  KILN_DETAIL_INLINE constexpr auto operator()(const A& a, const B& b) const
      -> decltype(bool(b < a)) {
    return ascending_order()(b, a);
  }
};

struct plus {
  template <class T>
  KILN_DETAIL_INLINE constexpr auto operator()(const T& a, const T& b) const -> decltype(a + b) {
    return a + b;
  }
};

} // namespace detail::algorithm

/// As `<`, but all NaNs are equal and come after every number. The two zeros are equal too.
inline constexpr detail::algorithm::ascending_order ascending{};
/// The reverse, with NaNs first.
inline constexpr detail::algorithm::descending_order descending{};

} // namespace kiln
