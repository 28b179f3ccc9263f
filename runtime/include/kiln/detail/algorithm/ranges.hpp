// Turns an algorithm's argument into a range of one dimension that a kernel can take.
#pragma once

#include <kiln/detail/algorithm/indexed_iterator.hpp>
#include <kiln/detail/ranges.hpp>
#include <kiln/detail/span_models.hpp>

#include <tuple>

namespace kiln::detail::algorithm {

template <class T>
using flat_view = view<T, 1, c_order>;

/// The elements of a view with any strides, in C order.
template <class View>
struct flattened {
  KILN_DETAIL_INLINE typename View::element_type& operator[](index_t position) const noexcept {
    index_t offset = 0;
    for (int d = View::rank - 1; d > 0; position /= whole.shape(d--))
      offset += position % whole.shape(d) * whole.byte_stride(d);
    return *detail::advance_bytes(whole.data(), offset + position * whole.byte_stride(0));
  }
  index_t size() const noexcept { return whole.size(); }
  indexed_iterator<flattened> begin() const noexcept { return {this, 0}; }

  View whole;
};

/// A container, or a view of the standard library that refers to one.
template <class Range>
consteval bool is_on_host() {
  if constexpr (requires(Range& range) { range.base().size(); }) {
    using base = decltype(std::declval<Range&>().base());
    return std::is_reference_v<base> || is_on_host<std::remove_cvref_t<base>>();
  } else {
    return !std::is_trivially_destructible_v<Range> || std::is_array_v<Range> ||
           requires(Range& range) { range.max_size(); };
  }
}

/// As a range of the standard's, such a view has the order of memory.
template <class Range>
consteval bool pipes_fortran_view() {
  if constexpr (is_view<Range>)
    return Range::rank > 1 && std::is_same_v<typename Range::layout_type, f_order>;
  else if constexpr (requires(Range& range) { range.base(); })
    return pipes_fortran_view<std::remove_cvref_t<decltype(std::declval<Range&>().base())>>();
  else
    return false;
}

template <class Range>
concept random_access = requires(Range& range) { range.begin()[0]; };
template <class Range>
concept sized = requires(Range& range) { static_cast<index_t>(range.size()); };

/// One of Kiln's arrays, a view, a span or an mdspan.
template <class Argument>
concept crosses_as_view = is_view<argument_t<Argument>>;

template <class Argument>
auto as_range(Argument& argument) {
  using plain = std::remove_cv_t<Argument>;
  if constexpr (!crosses_as_view<Argument>) {
    return plain(argument);
  } else if constexpr (!is_view<plain>) {
    auto packed = data_model<plain>::pack(argument);
    return algorithm::as_range(packed);
  } else if constexpr (std::is_same_v<typename plain::layout_type, c_order> || plain::rank == 0) {
    return flat_view<typename plain::element_type>(argument.data(),
                                                   argument.data() ? argument.size() : 0);
  } else if constexpr (plain::rank == 1) {
    return plain(argument);
  } else {
    return flattened<plain>{argument};
  }
}

template <class Argument>
using range_t = decltype(algorithm::as_range(std::declval<std::remove_reference_t<Argument>&>()));

/// The same, with `const` elements where that is simple, so that fewer kernels are instantiated.
template <class Argument>
auto as_input(Argument& argument) {
  using range = range_t<Argument>;
  if constexpr (is_view<range>)
    return view<const typename range::value_type, 1, typename range::layout_type>(
        algorithm::as_range(argument));
  else
    return algorithm::as_range(argument);
}

template <class Range>
KILN_DETAIL_INLINE index_t length(Range& range) {
  return static_cast<index_t>(range.size());
}

template <class Range>
KILN_DETAIL_INLINE decltype(auto) at(Range& range, index_t position) {
  if constexpr (requires { range[position]; } && !span_like<std::remove_cv_t<Range>>)
    return range[position];
  else
    return range.begin()[position];
}

template <class Range>
using reference_t = decltype(algorithm::at(std::declval<Range&>(), 0));

template <class T>
struct stored {
  using type = T;
  static constexpr bool is_writable = false;
};
template <class T>
struct stored<T&&> : stored<std::remove_cv_t<T>> {};
template <class T>
struct stored<T&> : stored<std::remove_cv_t<T>> {
  static constexpr bool is_writable = std::is_copy_assignable_v<T>;
};
template <class... Parts>
struct stored<std::tuple<Parts...>> {
  using type = std::tuple<typename stored<Parts>::type...>;
  static constexpr bool is_writable = (stored<Parts>::is_writable && ...);
};
template <class First, class Second>
struct stored<std::pair<First, Second>> {
  using type = std::pair<typename stored<First>::type, typename stored<Second>::type>;
  static constexpr bool is_writable = stored<First>::is_writable && stored<Second>::is_writable;
};

/// An element as a value, which refers to nothing.
template <class Range>
using value_t = typename stored<reference_t<Range>>::type;

template <class Range>
KILN_DETAIL_INLINE value_t<Range> load(Range& range, index_t position) {
  return algorithm::at(range, position);
}

template <class Range, class T>
KILN_DETAIL_INLINE void store(Range& range, index_t position, const T& value) {
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): it may well be a number
  algorithm::at(range, position) = static_cast<value_t<Range>>(value);
}

template <class Integer>
constexpr bool can_hold(index_t value) noexcept {
  return static_cast<index_t>(static_cast<Integer>(value)) == value;
}

template <class Function, class... Values>
concept takes = requires(Function& function, const Values&... values) { function(values...); };

template <class Function, class Tuple>
inline constexpr bool takes_parts = false;
template <class Function, class... Parts>
inline constexpr bool takes_parts<Function, std::tuple<Parts...>> = takes<Function, Parts...>;

/// Calls `function` with `element`, or else with its parts.
template <class Function, class T>
  requires takes<Function, T> || takes_parts<Function, T>
KILN_DETAIL_INLINE auto apply(Function& function, const T& element) {
  if constexpr (takes<Function, T>)
    return function(element);
  else
    return std::apply(function, element);
}

} // namespace kiln::detail::algorithm
