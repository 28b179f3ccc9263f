// Views of the things that copies accept, without <ranges>.
#pragma once

#include <kiln/view.hpp>

#include <cstddef>

namespace kiln::detail {

template <class T>
inline constexpr bool is_view = false;
template <class T, int Rank, class Layout>
inline constexpr bool is_view<view<T, Rank, Layout>> = true;

template <class T>
concept has_view = requires(T& array) { requires is_view<decltype(array.view())>; };

template <class T>
concept contiguous_range = requires(T& elements) {
  requires std::is_pointer_v<decltype(elements.data())>;
  elements.size();
};

/// A view, one of Kiln's arrays, a built-in array or a contiguous container.
template <class T>
concept viewable = is_view<std::remove_cvref_t<T>> || has_view<T> || contiguous_range<T> ||
                   std::is_bounded_array_v<std::remove_reference_t<T>>;

template <viewable T>
auto view_of(T& source) noexcept {
  if constexpr (is_view<std::remove_cv_t<T>>)
    return source;
  else if constexpr (has_view<T>)
    return source.view();
  else if constexpr (std::is_array_v<T>)
    return view<std::remove_extent_t<T>, 1, c_order>(source, std::extent_v<T>);
  else
    return view<std::remove_pointer_t<decltype(source.data())>, 1, c_order>(source.data(),
                                                                            source.size());
}

template <class T>
using view_of_t = decltype(detail::view_of(std::declval<T&>()));

} // namespace kiln::detail
