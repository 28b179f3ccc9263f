// What a launch gives a kernel that uses <kiln/tile.hpp>.
#pragma once

#include <cstdint>
#include <vector>

namespace kiln::core {

/// The threads that hold one tile.
inline constexpr std::uint32_t warpgroup_threads = 128;
/// Of tiles in shared memory. Their pattern of swizzled rows repeats after so many bytes.
inline constexpr std::uint32_t tile_alignment = 1024;
/// The CPU's tiles as a `linked_variable`, in a kernel that imports.
inline constexpr const char* tile_memory_symbol = "kiln.tiles";
inline constexpr std::uint32_t max_tensor_maps = 7;
inline constexpr std::uint32_t max_tensor_rank = 5;

/// A number that the launch knows: the product of `factor` and some leaves.
struct launch_number {
  std::int64_t factor = 1;
  std::vector<std::uint32_t> leaves = {};

  bool operator==(const launch_number&) const = default;
};

/// An array from which the tensor memory accelerator copies boxes of the last two dimensions.
struct tensor_source {
  std::uint32_t data = 0; ///< a leaf
  std::vector<launch_number> extents = {};
  std::vector<launch_number> byte_strides = {};
  std::uint32_t element_bytes = 0;
  std::uint32_t box_rows = 0;
  std::uint32_t box_row_bytes = 0; ///< 32, 64 or 128, which is also the width of the swizzle

  bool operator==(const tensor_source&) const = default;
};

struct tile_needs {
  /// The shared memory with which each pipeline has one stage, and with which it has all it asks
  /// for. Both include the room to align it.
  std::uint32_t least_bytes = 0;
  std::uint32_t wanted_bytes = 0;
  std::vector<tensor_source> sources = {};

  bool operator==(const tile_needs&) const = default;
};

/// The hidden argument `tiles`. A kernel takes only as many maps as it uses.
struct tile_arguments {
  std::uint32_t shared_bytes = 0; ///< at the end of the dynamic shared memory, behind the user's
  std::uint32_t valid_maps = 0;   ///< a bit for each source that this launch could describe
  struct alignas(128) tensor_map {
    unsigned char opaque[128];
  } maps[max_tensor_maps] = {};
};

} // namespace kiln::core
