// A sort's passes go back and forth between the caller's range and a spare array.
#pragma once

#include <kiln/detail/algorithm/ranges.hpp>

namespace kiln::detail::algorithm {

template <class Range>
struct two_buffers {
  using T = value_t<Range>;

  /// Calls `action` with one of them. For a view, both have one type, and so share their code.
  template <class Action>
  KILN_DETAIL_INLINE void with(bool is_spare, Action action) {
    if constexpr (is_view<Range>) {
      Range chosen(is_spare ? spare : own.data(),
                   geometry<1>{{own.size()}, {is_spare ? index_t{sizeof(T)} : own.byte_stride(0)}});
      action(chosen);
    } else if (is_spare) {
      action(spare);
    } else {
      action(own);
    }
  }

  Range own;
  T* spare;
};

} // namespace kiln::detail::algorithm
