// Where a thread is in its block and its grid, and the block's barrier.
#pragma once

#include <kiln/detail/abi.hpp>
#include <kiln/detail/primitives.hpp>
#include <kiln/dims.hpp>

namespace kiln {

namespace detail {

struct index2 {
  index_t x, y;
};
struct index3 {
  index_t x, y, z;
};

KILN_DETAIL_INLINE index_t read_register(special_register x, unsigned axis) noexcept {
  return __kiln_special_register(x + axis);
}
KILN_DETAIL_INLINE dims read_dims(special_register x) noexcept {
  return {read_register(x, 0), read_register(x, 1), read_register(x, 2)};
}
KILN_DETAIL_INLINE index_t grid_position(unsigned axis) noexcept {
  return read_register(block_idx_x, axis) * read_register(block_dim_x, axis) +
         read_register(thread_idx_x, axis);
}
KILN_DETAIL_INLINE index_t grid_extent(unsigned axis) noexcept {
  return read_register(grid_dim_x, axis) * read_register(block_dim_x, axis);
}

template <int Axes, index_t (*Along)(unsigned) noexcept>
KILN_DETAIL_INLINE auto along_axes() noexcept {
  static_assert(Axes >= 1 && Axes <= 3, "a grid has one, two or three dimensions");
  if constexpr (Axes == 1)
    return Along(0);
  else if constexpr (Axes == 2)
    return index2{Along(0), Along(1)};
  else
    return index3{Along(0), Along(1), Along(2)};
}

} // namespace detail

KILN_DETAIL_INLINE dims thread_idx() noexcept { return detail::read_dims(detail::thread_idx_x); }
KILN_DETAIL_INLINE dims block_idx() noexcept { return detail::read_dims(detail::block_idx_x); }
KILN_DETAIL_INLINE dims block_dim() noexcept { return detail::read_dims(detail::block_dim_x); }
KILN_DETAIL_INLINE dims grid_dim() noexcept { return detail::read_dims(detail::grid_dim_x); }

/// This thread's index in the whole grid: an `index_t`, or for two or three axes a struct of them
/// with x first.
template <int Axes = 1>
KILN_DETAIL_INLINE auto grid() noexcept {
  return detail::along_axes<Axes, detail::grid_position>();
}

/// The number of threads in the whole grid, in the form of `grid`.
template <int Axes = 1>
KILN_DETAIL_INLINE auto gridsize() noexcept {
  return detail::along_axes<Axes, detail::grid_extent>();
}

/// Waits for the other threads of the block, and makes their writes visible.
KILN_DETAIL_INLINE void syncthreads() noexcept { __kiln_syncthreads(); }

} // namespace kiln
