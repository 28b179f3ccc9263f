// Knows `std::tuple`, `std::pair` and `std::array` by their shape, so that their headers need not
// be read.
#pragma once

#include <cstddef>

namespace kiln::detail {

template <class T>
inline constexpr int tuple_length = 0;
template <template <class...> class Tuple, class... Members>
inline constexpr int tuple_length<Tuple<Members...>> = sizeof...(Members);
template <template <class, std::size_t> class Array, class Element, std::size_t Count>
inline constexpr int tuple_length<Array<Element, Count>> = Count;

template <class T>
concept tuple_like = tuple_length<T> > 0 && !requires(T variant) { variant.index(); } &&
                     requires(T tuple) { get<0>(tuple); };

} // namespace kiln::detail
