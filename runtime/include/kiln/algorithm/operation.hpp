// Operations as objects, and the orders of sorting.
#pragma once

#include <kiln/detail/named_operation.hpp>
#include <kiln/half.hpp>

#include <tuple>

namespace kiln {

/// A function as an object that a kernel can take, as in `std::views::transform(operation<f>)`.
template <auto Function>
inline constexpr detail::named_operation<Function> operation{};

namespace detail::algorithm {

template <class T>
inline constexpr bool has_parts = false;
template <class... Parts>
inline constexpr bool has_parts<std::tuple<Parts...>> = true;
template <class First, class Second>
inline constexpr bool has_parts<std::pair<First, Second>> = true;

struct ascending_order {
  template <class A, class B>
  KILN_DETAIL_INLINE constexpr auto operator()(const A& a, const B& b) const
      -> decltype(bool(a < b)) {
    if constexpr (std::is_floating_point_v<B> || short_float<B>)
      return a < b || (b != b && a == a); // NOLINT(misc-redundant-expression)
    else if constexpr (has_parts<A> && has_parts<B>)
      return from_part<0>(a, b);
    else
      return a < b;
  }

private:
  template <std::size_t Part, class A, class B>
  KILN_DETAIL_INLINE constexpr bool from_part(const A& a, const B& b) const {
    if constexpr (Part == std::tuple_size_v<A>)
      return false;
    else
      return (*this)(std::get<Part>(a), std::get<Part>(b)) ||
             (!(*this)(std::get<Part>(b), std::get<Part>(a)) && from_part<Part + 1>(a, b));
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

/// As `<`, but all NaNs are equal and come after every number. The two zeros are equal too. Tuples
/// and pairs compare their parts so.
inline constexpr detail::algorithm::ascending_order ascending{};
/// The reverse, with NaNs first.
inline constexpr detail::algorithm::descending_order descending{};

} // namespace kiln
