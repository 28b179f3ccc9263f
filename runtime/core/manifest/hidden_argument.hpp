// What a launch on a GPU passes after a kernel's leaves.
#pragma once

#include "core/manifest/tile_needs.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace kiln::core {

enum class hidden_argument : std::uint8_t {
  grid_width,     ///< the user's `grid.x`, in 32 bits, for a build that runs in another grid
  threads_x,      ///< the user's `grid.x * block.x`, in 32 bits, for a build with `any_block`
  threads_y,      ///< the same along y
  block_x,        ///< the user's `block.x`, in 32 bits, for such a build
  block_y,        ///< the same along y
  failure_report, ///< the address of a `detail::failure_report`
  // The parts of a `reciprocal`. Each multiplier is for the variant's next divisor.
  multiplier,
  addend,
  shift,
  tiles,   ///< `tile_arguments`
  unknown, ///< one that a newer Kiln passes, so the build that takes it cannot be launched
};

/// In order. The code for some architectures may leave out the last, if that is `failure_report`.
using hidden_argument_list = std::vector<hidden_argument>;

inline bool is_known(const hidden_argument_list& list) {
  return std::ranges::count(list, hidden_argument::unknown) == 0;
}

/// Each is aligned to its size.
constexpr std::uint64_t size_of(hidden_argument kind) {
  switch (kind) {
  case hidden_argument::grid_width:
  case hidden_argument::threads_x:
  case hidden_argument::threads_y:
  case hidden_argument::block_x:
  case hidden_argument::block_y:
  case hidden_argument::shift:
    return 4;
  case hidden_argument::failure_report:
  case hidden_argument::multiplier:
  case hidden_argument::addend:
    return 8;
  case hidden_argument::tiles:
    return sizeof(tile_arguments);
  case hidden_argument::unknown:
    break;
  }
  return 1;
}

} // namespace kiln::core
