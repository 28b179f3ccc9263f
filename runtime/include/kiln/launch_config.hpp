// The shape of a launch.
#pragma once

#include <kiln/dims.hpp>
#include <kiln/stream.hpp>

#include <cstddef>

KILN_DETAIL_BEGIN_FIXED_LAYOUT
namespace kiln {

namespace detail {
enum class grid_unit : std::uint8_t { blocks, threads };
} // namespace detail

/// As a grid: as many blocks as can run at once, along x, which a cooperative launch cannot exceed.
inline constexpr dims resident = {INT64_MIN, 1, 1};

// Its layout is fixed, since objects of different releases share the inline functions that take it.
// What is new goes into `detail::launch_descriptor`.
struct launch_config {
  dims grid = {};
  dims block = {};
  /// Dynamic shared memory for each block. A signed integer may initialise it without narrowing.
  struct byte_count {
    std::size_t value = 0;
    constexpr byte_count() = default;
    template <detail::integer Count>
    constexpr byte_count(Count count) noexcept : value(static_cast<std::size_t>(count)) {}
    constexpr operator std::size_t() const noexcept { return value; }
  } shared_bytes = {};
  stream_ref stream = {};
  /// Set by `over`: `grid` counts threads, and a block of zeros is chosen at the launch.
  detail::grid_unit unit = detail::grid_unit::blocks;

  [[nodiscard]] constexpr launch_config on(stream_ref other) const noexcept {
    return {grid, block, shared_bytes, other, unit};
  }
  [[nodiscard]] constexpr launch_config with_block(dims other) const noexcept {
    return {grid, other, shared_bytes, stream, unit};
  }
  [[nodiscard]] constexpr launch_config with_shared_bytes(byte_count other) const noexcept {
    return {grid, block, other, stream, unit};
  }
};

/// A launch whose blocks run in clusters; see <kiln/cluster.hpp>. Its layout is fixed too.
struct clustered_config {
  dims cluster;
  launch_config config;
};

/// At least this many threads along each axis, x first, in blocks that suit the kernel.
constexpr launch_config over(dims threads) noexcept {
  return {.grid = threads, .block = {0, 0, 0}, .unit = detail::grid_unit::threads};
}
template <detail::integer Width, detail::integer Height, detail::integer Depth = int>
constexpr launch_config over(Width x, Height y, Depth z = 1) noexcept {
  return kiln::over(dims{x, y, z});
}

} // namespace kiln
KILN_DETAIL_END_FIXED_LAYOUT
