// Checks a launch's shape, and completes the one that `over` leaves open.
#include "src/launch/shape.hpp"

#include "src/support/fail.hpp"

#include <algorithm>
#include <bit>

namespace kiln::runtime {
namespace {

constexpr index_t warp_threads = 32;

/// Fills a multiprocessor of any GPU evenly, and fits whatever registers a kernel uses.
constexpr index_t preferred_threads = 256;

template <class... Parts>
[[noreturn]] void refuse_launch(const core::kernel& target, const Parts&... parts) {
  refuse("cannot launch '", target.name, "': ", parts...);
}

index_t volume(const dims& size) { return size.x * size.y * size.z; }
index_t smallest(const dims& size) { return std::min({size.x, size.y, size.z}); }
bool within(const dims& size, const dims& limit) {
  return size.x <= limit.x && size.y <= limit.y && size.z <= limit.z;
}

/// For positive numbers.
index_t divide_up(index_t count, index_t divisor) {
  const auto bits = static_cast<std::uint64_t>(divisor);
  return (std::has_single_bit(bits) ? (count - 1) >> std::countr_zero(bits)
                                    : (count - 1) / divisor) +
         1;
}

dims choose_block(const core::kernel& target, const dims& threads, const launch_limits& limits) {
  const index_t max_threads = most_threads(target, limits);
  const index_t budget = std::min(preferred_threads, max_threads);
  // The usual launch is a row, for which the loops below come to this.
  if (threads.y == 1 && threads.z == 1 && threads.x <= max_grid.x && budget == preferred_threads)
    return std::bit_ceil(static_cast<std::uint32_t>(std::clamp(threads.x, warp_threads, budget)));

  // Start from the smallest block with which the grid is short enough.
  dims block;
  const auto lengthen = [](index_t& extent, index_t count, index_t max_blocks) {
    while (extent <= max_block_threads && extent * max_blocks < count)
      extent *= 2;
  };
  lengthen(block.x, threads.x, max_grid.x);
  lengthen(block.y, threads.y, max_grid.y);
  lengthen(block.z, threads.z, max_grid.z);
  index_t total = volume(block);
  if (total > max_threads || !within(block, max_block))
    refuse_launch(target, "no grid covers ", threads, " threads: the limit is ", max_grid,
                  " blocks of ", max_threads, " threads");

  const auto grow = [&](index_t& extent, index_t wanted) {
    for (; extent < wanted && total * 2 <= budget; total *= 2)
      extent *= 2;
  };
  // A warp along x coalesces; after that, tiles share more of their neighbours than rows do.
  grow(block.x, std::min(threads.x, limits.prefers_rows ? budget : warp_threads));
  grow(block.y, threads.y);
  grow(block.z, std::min(threads.z, max_block.z));
  grow(block.x, threads.x);
  if (total < warp_threads)
    grow(block.x, block.x * warp_threads / total);
  return block;
}

void check_block(const core::kernel& target, const dims& block, const launch_limits& limits) {
  if (smallest(block) < 1)
    refuse_launch(target, "the block ", block, " needs at least one thread along each axis");
  if (!within(block, max_block))
    refuse_launch(target, "the block ", block, " is over the limit of ", max_block, " threads");
  const index_t threads = volume(block);
  if (threads > max_block_threads)
    refuse_launch(target, "a block of ", threads, " threads is over the limit of ",
                  max_block_threads);
  if (target.max_threads && threads > target.max_threads)
    refuse_launch(target, "a block of ", threads, " threads is over its launch_bounds of ",
                  target.max_threads);
  if (threads > limits.max_threads)
    refuse_launch(target, "a block of ", threads, " threads is over the ", limits.max_threads,
                  " that its registers allow; kiln::launch_bounds(", threads, ") makes it fit");
}

std::array<std::uint32_t, 3> narrow(const dims& size) {
  return {static_cast<std::uint32_t>(size.x), static_cast<std::uint32_t>(size.y),
          static_cast<std::uint32_t>(size.z)};
}

bool asks_for_clusters(const core::kernel& target, const launch_request& request) {
  return request.cluster || !target.cluster_dims.empty();
}

dims choose_cluster(const core::kernel& target, const launch_request& request) {
  const std::vector<std::uint32_t>& own = target.cluster_dims;
  const dims cluster = own.empty() ? request.cluster.value_or(1) : dims(own[0], own[1], own[2]);
  if (request.cluster && *request.cluster != cluster)
    refuse_launch(target, "the cluster ", *request.cluster, " differs from its cluster_dims of ",
                  cluster);
  if (smallest(cluster) < 1)
    refuse_launch(target, "the cluster ", cluster, " needs at least one block along each axis");
  constexpr index_t most = core::max_cluster_blocks;
  if (!within(cluster, {most, most, most}) || volume(cluster) > most)
    refuse_launch(target, "the cluster ", cluster, " is over the limit of ", most, " blocks");
  if (target.cooperative && volume(cluster) > 1)
    refuse_launch(target, "it is cooperative, so it cannot run in clusters");
  return cluster;
}

/// A grid that counts threads is rounded up, and any other must be whole clusters.
dims fit_clusters(const core::kernel& target, const launch_request& request, const dims& grid,
                  const dims& cluster) {
  const dims whole = {divide_up(grid.x, cluster.x) * cluster.x,
                      divide_up(grid.y, cluster.y) * cluster.y,
                      divide_up(grid.z, cluster.z) * cluster.z};
  if (whole != grid && request.unit == detail::grid_unit::blocks)
    refuse_launch(target, "the grid ", grid, " is not a multiple of the cluster ", cluster);
  return whole;
}

} // namespace

std::optional<launch_shape> resolve_shape(const core::kernel& target, const launch_request& request,
                                          const launch_limits& limits) {
  if (request.grid == resident) [[unlikely]] {
    launch_request least = request;
    least.grid = request.unit == detail::grid_unit::threads ? dims(preferred_threads)
                                                            : choose_cluster(target, request);
    return resolve_shape(target, least, limits);
  }
  const std::size_t shared_bytes = request.shared_bytes;
  if (shared_bytes > limits.max_shared_bytes - limits.static_shared)
    refuse_launch(target, limits.static_shared, " static and ", shared_bytes,
                  " dynamic bytes of shared memory are over the limit of ",
                  limits.max_shared_bytes);
  if (const std::size_t room = limits.max_shared_bytes - limits.static_shared - shared_bytes;
      target.tiles && target.tiles->least_bytes > room) [[unlikely]]
    refuse_launch(target, "its tiles need ", target.tiles->least_bytes,
                  " bytes of shared memory, but only ", room, " are left; use smaller tiles");
  if (smallest(request.grid) < 0)
    refuse_launch(target, "the grid ", request.grid, " has a negative extent");

  const bool counts_threads = request.unit == detail::grid_unit::threads;
  const bool block_is_open = counts_threads && request.block == dims{0, 0, 0};
  if (!block_is_open)
    check_block(target, request.block, limits);
  const bool has_clusters = asks_for_clusters(target, request);
  const dims cluster = has_clusters ? choose_cluster(target, request) : dims();
  if (smallest(request.grid) == 0)
    return std::nullopt;

  const dims block = block_is_open ? choose_block(target, request.grid, limits) : request.block;
  if (target.tiles && volume(block) % core::warpgroup_threads != 0) [[unlikely]]
    refuse_launch(target, "it uses tiles, so its block needs a multiple of ",
                  core::warpgroup_threads, " threads, not ", volume(block));
  dims grid = request.grid;
  if (counts_threads)
    grid = {divide_up(grid.x, block.x), divide_up(grid.y, block.y), divide_up(grid.z, block.z)};
  if (has_clusters && within(grid, max_grid)) [[unlikely]]
    grid = fit_clusters(target, request, grid, cluster);
  if (!within(grid, max_grid))
    refuse_launch(target, "the grid ", grid, " is over the limit of ", max_grid, " blocks");
  return launch_shape{{narrow(grid), narrow(block)},
                      static_cast<std::uint32_t>(shared_bytes),
                      /*tile_bytes=*/0,
                      narrow(cluster)};
}

void fit_resident(const core::kernel& target, const launch_request& request, index_t limit,
                  launch_shape& shape) {
  if (request.grid == resident) {
    shape.grid = shape.cluster;
    shape.grid[0] *=
        static_cast<std::uint32_t>(std::max<index_t>(limit / shape.cluster_blocks(), 1));
  }
  const index_t blocks = index_t{shape.grid[0]} * shape.grid[1] * shape.grid[2];
  if (blocks > limit)
    refuse_launch(target, "a cooperative grid of ", blocks, " blocks is over the ", limit,
                  " that can run at once with ", shape.block_threads(), " threads and ",
                  shape.shared_bytes,
                  " dynamic bytes of shared memory each; kiln::resident is the largest that fits");
}

} // namespace kiln::runtime
