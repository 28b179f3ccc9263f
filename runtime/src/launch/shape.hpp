// The limits of a launch, which are the same on both back ends, and the block that `over` gets.
#pragma once

#include "core/variants/variant_choice.hpp"
#include "src/launch/request.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace kiln::runtime {

/// These hold for every GPU that Kiln supports.
inline constexpr std::uint32_t max_block_threads = 1024;
inline constexpr dims max_block = {1024, 1024, 64};
inline constexpr dims max_grid = {2147483647, 65535, 65535};

/// What depends on the device.
struct launch_limits {
  std::uint32_t max_threads;    ///< that the kernel's registers leave room for
  std::size_t static_shared;    ///< that the kernel takes
  std::size_t max_shared_bytes; ///< static and dynamic
  bool prefers_rows = false;    ///< a CPU's vector units and prefetchers do
};

struct launch_shape : core::launch_extents {
  std::uint32_t shared_bytes;
  std::uint32_t tile_bytes = 0; ///< the part of `shared_bytes` that a GPU's launch adds for tiles
  std::array<std::uint32_t, 3> cluster = {1, 1, 1}; ///< its blocks along each axis

  std::uint32_t cluster_blocks() const { return cluster[0] * cluster[1] * cluster[2]; }
  bool has_clusters() const { return (cluster[0] | cluster[1] | cluster[2]) != 1; }
};

/// Of a block that Kiln chooses.
inline std::uint32_t most_threads(const core::kernel& target, const launch_limits& limits) {
  return std::min(target.max_threads ? target.max_threads : max_block_threads, limits.max_threads);
}

/// Throws if `request` is past a limit. Gives nothing for an empty grid.
std::optional<launch_shape> resolve_shape(const core::kernel& target, const launch_request& request,
                                          const launch_limits& limits);

inline bool needs_resident_limit(const core::kernel& target, const launch_request& request) {
  return target.cooperative || request.grid == resident;
}

/// Given how many blocks can run at once, completes a grid of `resident`, and refuses a larger one.
void fit_resident(const core::kernel& target, const launch_request& request, index_t limit,
                  launch_shape& shape);

} // namespace kiln::runtime
