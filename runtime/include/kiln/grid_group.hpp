// All the threads of a launch, as one group.
#pragma once

#include <kiln/block.hpp>

namespace kiln {

class grid_group;

/// A kernel that can reach this call is launched cooperatively: all its blocks run at once.
KILN_DETAIL_INLINE grid_group this_grid() noexcept;

class grid_group {
public:
  /// Waits for every thread of the grid, and makes their writes visible.
  KILN_DETAIL_INLINE void sync() const noexcept { __kiln_grid_sync(); }

  /// The number of threads.
  KILN_DETAIL_INLINE index_t size() const noexcept {
    const dims blocks = grid_dim();
    return blocks.x * blocks.y * blocks.z * detail::block_threads();
  }

  /// This thread's place below `size()`, whatever the shape of the launch.
  KILN_DETAIL_INLINE index_t thread_rank() const noexcept {
    return detail::linear_position(block_idx(), grid_dim()) * detail::block_threads() +
           detail::rank_in_block();
  }

private:
  grid_group() = default;
  friend grid_group this_grid() noexcept;
};

KILN_DETAIL_INLINE grid_group this_grid() noexcept {
  __kiln_this_grid();
  return {};
}

} // namespace kiln
