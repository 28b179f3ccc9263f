// What libkiln tells the kernels of a ufunc. Built objects hold these layouts, so a change to any
// of them is a new `ufunc_format`, which libkiln must then plan for beside the old one.
#pragma once

#include <kiln/dims.hpp>

#include <cstddef>

KILN_DETAIL_BEGIN_FIXED_LAYOUT
namespace kiln::detail {

inline constexpr std::uint32_t ufunc_format = 1;

/// libkiln splits an iteration that has more axes, or more threads, into several launches.
inline constexpr int plan_rank = 6;
inline constexpr index_t max_plan_threads = 0x7fffffff;

inline constexpr int max_ufunc_operands = 16;
inline constexpr int max_core_rank = 8;
inline constexpr unsigned plan_block = 256;
inline constexpr unsigned plan_tile = 32;
inline constexpr unsigned tile_block = 128;
/// The widest access, and the largest element that a tile or an operand's `value` holds.
inline constexpr std::size_t wide_bytes = 16;
/// How many loads a thread of a reduction has in flight.
inline constexpr int reduce_depth = 4;

/// How many elements a thread takes at once, if the largest has `size` bytes.
constexpr int wide_pack_size(std::size_t size) noexcept {
  return static_cast<int>(wide_bytes % size == 0 ? wide_bytes / size : 1);
}

/// The element types that a kernel can convert.
enum class number_code : std::uint8_t {
  none,
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
  time,
};

/// Between an operand's elements and the loop's type for them.
struct plan_cast {
  number_code stored; ///< `none` if the two are the same
  // A time in months or years becomes days; then it is scaled; then days become months or years.
  std::uint8_t months_before;
  std::uint8_t months_after;
  std::int64_t multiplier;
  std::int64_t divisor;
};

/// For `n` below 2^31, `n / extent` is `(n + (n * multiplier >> 32)) >> shift`.
struct plan_axis {
  std::uint32_t extent;
  std::uint32_t multiplier;
  std::uint32_t shift;
};

/// The items of a launch: elements, packs of them, tiles or chunks. Axis 0 runs fastest.
struct plan_space {
  std::uint32_t count;
  std::uint32_t rank;
  plan_axis axes[plan_rank];
};

struct plan_operand {
  char* data;                 ///< null for a scalar, which is in `value`
  index_t strides[plan_rank]; ///< bytes from one item to the next
  plan_cast cast;
  std::uint32_t transposed; ///< in a tile, its elements lie closer along axis 1
  std::uint32_t value[wide_bytes / 4];
};

struct core_operand : plan_operand {
  index_t core_shape[max_core_rank];
  index_t core_strides[max_core_rank];
};

/// libkiln fills in the largest, of which a kernel takes the start.
template <class Operand, int Count>
struct map_plan {
  plan_space space;
  std::uint32_t width;  ///< elements along axis 0
  std::uint32_t height; ///< and along axis 1
  Operand operands[Count];
};

/// The plan of the general kernel, which skips each element whose mask is zero. A libkiln from
/// before masks leaves that unset, so it counts only if the last operand has a `value`, which an
/// output has no other use for. libkiln tells a kernel from before masks by the size of its plan.
template <int Count>
struct masked_plan {
  map_plan<plan_operand, Count> plan;
  plan_operand mask[1];
};

/// One pass of a reduction. An item is a chunk of one run of elements, and yields one element.
struct reduce_plan {
  plan_space space;
  plan_operand operands[2]; ///< the input and the output
  index_t length;           ///< of a run
  index_t stride;           ///< within a run
  index_t chunk;            ///< a whole number of packs
  std::uint32_t chunk_axis; ///< 0 or 1
  std::uint32_t lane_bits;  ///< an item of `reduce_rows` has up to a warp of threads, or a block
  bool is_wide;
  bool has_start;
  bool is_commutative;
  /// `reduce_in_order` folds all these runs into each item.
  plan_space runs;
  plan_operand run_offsets[1];
};

} // namespace kiln::detail
KILN_DETAIL_END_FIXED_LAYOUT
