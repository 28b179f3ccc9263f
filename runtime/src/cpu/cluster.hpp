// Blocks that run together. They take turns on one core, so their barrier needs no lock.
#pragma once

#include "src/cpu/workspace.hpp"
#include "src/launch/shape.hpp"

#include <span>

namespace kiln::runtime::cpu {

/// What `thread_context::launch` points to. Compiled code knows only the base.
struct running_launch : detail::launch_context {
  std::array<std::uint32_t, 3> cluster;
  std::size_t static_shared_bytes;
};

/// Runs blocks that have been started until all have ended, or one has failed or cannot go on.
/// Gives the blocks that are left, in words; nothing if there are none.
std::string run_cluster(std::span<block_scheduler* const> blocks);

} // namespace kiln::runtime::cpu
