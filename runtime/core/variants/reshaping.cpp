#include "core/variants/reshaping.hpp"

#include <algorithm>
#include <bit>

namespace kiln::core {
namespace {

constexpr std::uint32_t max_block_depth = 64;
constexpr std::uint32_t max_block_threads = 1024;
constexpr std::uint32_t max_grid_height = 65535;
constexpr std::uint32_t preferred_threads = 256;

std::uint32_t groups_of(std::uint32_t size, std::uint32_t count) { return (count - 1) / size + 1; }

/// The user's threads along the axis that becomes `real_axis`.
std::uint64_t threads_along(std::uint32_t real_axis, const variant& subject,
                            const launch_extents& asked) {
  const std::uint32_t axis = subject.swaps_axes ? 1 - real_axis : real_axis;
  return std::uint64_t{asked.grid[axis]} * asked.block[axis];
}

std::uint32_t width_unit_of(const variant& subject) {
  return subject.merged_threads * (subject.interleaves ? warp_size : 1);
}

/// A block of about `threads`, which is `wanted_width` wide if there are rows enough.
///
/// The code relies on two things. Extents are powers of two, so the surplus threads' indices fit 31
/// bits too. And they stay within CUDA's limit when multiplied by the threads that are merged.
launch_extents cover(const variant& subject, const launch_extents& asked, std::uint32_t threads,
                     std::uint32_t wanted_width) {
  const auto needed = [&](std::uint32_t axis, std::uint32_t strands) {
    return groups_of(strands, static_cast<std::uint32_t>(threads_along(axis, subject, asked)));
  };
  const std::uint32_t columns = needed(0, subject.merged_threads);
  const std::uint32_t rows = needed(1, subject.merged_rows);
  const std::uint32_t depth = asked.block[2];
  const std::uint32_t narrowest = subject.interleaves ? warp_size : 1;
  const std::uint32_t plane = std::max(std::bit_floor(threads / depth), narrowest);
  const std::uint32_t widest =
      std::clamp(std::bit_ceil(columns), narrowest, max_block_threads / subject.merged_threads);
  const std::uint32_t height =
      std::min({plane / std::min({widest, std::max(wanted_width, narrowest), plane}),
                std::bit_ceil(rows), max_block_threads / subject.merged_rows});
  const std::uint32_t width = std::min(plane / height, widest);
  return {{groups_of(width, columns), groups_of(height, rows), asked.grid[2]},
          {width, height, depth}};
}

/// Smaller blocks, down to a warp, if there would be too few for all multiprocessors to have even
/// shares.
launch_extents cover_evenly(const variant& subject, const launch_extents& asked,
                            std::uint32_t multiprocessors, std::uint32_t wanted_width) {
  constexpr std::uint64_t blocks_for_each = 4;
  for (std::uint32_t threads = preferred_threads;; threads /= 2) {
    const launch_extents real = cover(subject, asked, threads, wanted_width);
    const auto& grid = real.grid;
    if (threads == warp_size ||
        std::uint64_t{grid[0]} * grid[1] * grid[2] >= blocks_for_each * multiprocessors)
      return real;
  }
}

} // namespace

bool can_reshape(const variant& subject, const launch_extents& asked) {
  const auto& block = asked.block;
  if (subject.any_block)
    return threads_along(0, subject, asked) <= max_narrow &&
           threads_along(1, subject, asked) <=
               std::uint64_t{max_grid_height} * subject.merged_rows &&
           block[2] <= warp_size;
  if (subject.packed_blocks > 1)
    return block[0] % subject.merged_threads == 0 && block[2] == 1 &&
           warp_size * subject.merged_threads % asked.block_threads() == 0;
  return (block[0] & (width_unit_of(subject) - 1)) == 0 &&
         (subject.keeps_blocks ? (block[1] & (subject.merged_rows - 1)) == 0
                               : block[2] == 1 && block[1] <= max_block_depth);
}

std::string shape_needed_by(const variant& subject) {
  if (subject.any_block)
    return "the grid is too long, or the block's z is more than 32";
  std::string needs =
      "the block's x must be a multiple of " + std::to_string(width_unit_of(subject));
  if (subject.packed_blocks > 1)
    return needs + ", its z 1, and its threads a power of two up to " +
           std::to_string(warp_size * subject.merged_threads);
  if (!subject.keeps_blocks)
    return needs + ", its y at most 64 and its z 1";
  if (subject.merged_rows > 1)
    needs += ", and its y of " + std::to_string(subject.merged_rows);
  return needs;
}

// Of all blocks whose warps each lie in one row, one that is a warp wide has the most rows to share
// what it loads. Narrower ones suit accesses that run along columns.
std::uint32_t block_width(const variant& subject, std::size_t choice) {
  constexpr std::uint32_t widths[][block_width_count] = {{32, 16, 8, 4}, {8, 4, 16, 32}};
  return widths[subject.narrow_warps][choice];
}

launch_extents reshape(const variant& subject, const launch_extents& asked,
                       std::uint32_t multiprocessors, std::size_t width_choice) {
  if (subject.any_block)
    return cover_evenly(subject, asked, multiprocessors, block_width(subject, width_choice));
  const auto& [grid, block] = asked;
  const std::uint32_t row = block[0] / subject.merged_threads;
  if (const std::uint32_t count = subject.packed_blocks; count > 1)
    return {{groups_of(count, grid[0]), grid[1], grid[2]}, {row, block[1], count}};
  if (subject.keeps_blocks)
    return {grid, {row, block[1] / subject.merged_rows, block[2]}};
  const std::uint32_t packed = std::clamp(preferred_threads / (row * block[1]), 1U, grid[0]);
  return {{groups_of(packed, grid[0]), grid[1], grid[2]}, {row, packed, block[1]}};
}

} // namespace kiln::core
