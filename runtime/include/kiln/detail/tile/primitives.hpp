// What tiles need of the plugin, and where a thread is among those that hold one.
#pragma once

#include <kiln/block.hpp>
#include <kiln/ptx.hpp>
#include <kiln/warp.hpp>

// Sizes must be written as constants, since the plugin reads them before it optimises.
extern "C" {
/// Tells the launch that blocks must be whole warpgroups.
KILN_DETAIL_NEEDS_PLUGIN void __kiln_use_tiles() noexcept;
/// Shared memory that no other call has. `bytes` and the address are multiples of 1024.
KILN_DETAIL_NEEDS_PLUGIN void* __kiln_tile_memory(std::uint32_t bytes) noexcept;
/// Shared memory that is this pipeline's until it ends. The GPU may have room for fewer `stages`.
KILN_DETAIL_NEEDS_PLUGIN void* __kiln_begin_pipeline(std::uint32_t stage_bytes,
                                                     std::uint32_t stages) noexcept;
KILN_DETAIL_NEEDS_PLUGIN std::uint32_t __kiln_tile_room() noexcept;
KILN_DETAIL_NEEDS_PLUGIN void __kiln_end_pipeline() noexcept;
/// What the tensor memory accelerator needs to copy boxes of an array, or null. Five extents and
/// five strides in bytes follow, of which the first `rank` count.
KILN_DETAIL_NEEDS_PLUGIN const void*
__kiln_tensor_map(const void* data, std::uint32_t element_bytes, std::uint32_t box_rows,
                  std::uint32_t box_row_bytes, std::uint32_t rank, std::int64_t, std::int64_t,
                  std::int64_t, std::int64_t, std::int64_t, std::int64_t, std::int64_t,
                  std::int64_t, std::int64_t, std::int64_t) noexcept;
}

#ifdef __clang__
/// Only a loop that is gone leaves a tile in registers. The CPU back end keeps such loops.
#define KILN_DETAIL_EACH_REGISTER _Pragma("clang loop unroll(full)")
/// After a function's parameters. Unlike a `static_assert`, it reports at the user's line alone.
#define KILN_DETAIL_REFUSE_IF(MESSAGE, ...)                                                        \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wgcc-compat\"")            \
      __attribute__((diagnose_if(__VA_ARGS__, MESSAGE, "error"))) _Pragma("clang diagnostic pop")
#else
#define KILN_DETAIL_EACH_REGISTER
#define KILN_DETAIL_REFUSE_IF(MESSAGE, ...)
#endif

namespace kiln {

inline constexpr int warpgroup_size = 128;

/// Which 128 threads of the block this one belongs to, counted from zero.
KILN_DETAIL_INLINE int warpgroup() noexcept {
  __kiln_use_tiles();
  return static_cast<int>(detail::rank_in_block() / warpgroup_size);
}

/// A place in a matrix.
struct position {
  index_t row, column;
};

/// This block's place in a grid with columns along x and rows along y. Blocks that run at the same
/// time get a patch of `height` rows, not a few long rows, and so share more of what they read.
KILN_DETAIL_INLINE position grouped_block(int height = 16) noexcept {
  const auto x = static_cast<unsigned>(block_idx().x), y = static_cast<unsigned>(block_idx().y);
  const auto width = static_cast<unsigned>(grid_dim().x);
  const auto wanted = static_cast<unsigned>(height < 1 ? 1 : height < 1024 ? height : 1024);
  const unsigned down = y % wanted, top = y - down;
  const unsigned left = static_cast<unsigned>(grid_dim().y) - top;
  const unsigned rows = left < wanted ? left : wanted;
  // This divides `down * width + x` by `rows`, within 32 bits.
  const unsigned rest = down * (width % rows) + x;
  return {top + rest % rows, down * (width / rows) + rest / rows};
}

namespace detail::tiling {

/// The rows of one instruction of a warpgroup. Each warp has 16 of them.
inline constexpr int slab_rows = 64;

/// Four neighbouring lanes are a quad, which holds whole rows.
struct thread_place {
  unsigned warp; ///< in its warpgroup
  unsigned lane;

  KILN_DETAIL_INLINE static thread_place mine() noexcept {
    __kiln_use_tiles();
    const unsigned rank = rank_in_block();
    return {rank / 32 % 4, rank % 32};
  }

  KILN_DETAIL_INLINE unsigned quad() const noexcept { return lane / 4; }
  KILN_DETAIL_INLINE unsigned in_quad() const noexcept { return lane % 4; }

  /// Where the rows and columns that this thread holds are in the tile.
  KILN_DETAIL_INLINE unsigned row(int held) const noexcept {
    const auto index = static_cast<unsigned>(held);
    return warp * 16 + quad() + (index / 2 * slab_rows + index % 2 * 8);
  }
  KILN_DETAIL_INLINE unsigned column(int held) const noexcept {
    const auto index = static_cast<unsigned>(held);
    return in_quad() * 2 + (index / 2 * 8 + index % 2);
  }
};

/// Keeps what is computed from `value` where it stands. Hoisted out of a pipeline's loop, the
/// indices of a way that is seldom taken would hold registers that the tiles need.
template <class T>
KILN_DETAIL_INLINE T pinned(T value) noexcept {
  if (target::sm() != 0)
    return ptx<"mov.b%2 %0, %1;", T>(value, immediate<8 * sizeof(T)>, effects::ordered);
  return value;
}

KILN_DETAIL_INLINE bool has_wgmma() noexcept { return target::sm() == 90 && target::is_exact(); }

/// Lets `wgmma` read what this thread wrote to shared memory, once a barrier has followed.
KILN_DETAIL_INLINE void publish_shared_writes() noexcept {
  if (target::sm() >= 90)
    ptx<"fence.proxy.async.shared::cta;">();
}

template <class T>
KILN_DETAIL_INLINE constexpr T clamp(T value, T least, T most) noexcept {
  return value < least ? least : value < most ? value : most;
}

template <class T>
KILN_DETAIL_INLINE constexpr T lesser(T a, T b) noexcept {
  return a < b ? a : b;
}

/// Several elements that move as one.
template <class T, unsigned Count>
struct alignas(sizeof(T) * Count) packet {
  T elements[Count];

  KILN_DETAIL_INLINE static packet read(const void* from) noexcept {
    packet result;
    __builtin_memcpy(static_cast<void*>(&result), __builtin_assume_aligned(from, sizeof(packet)),
                     sizeof(packet));
    return result;
  }
  KILN_DETAIL_INLINE void write(void* to) const noexcept {
    __builtin_memcpy(__builtin_assume_aligned(to, sizeof(packet)), this, sizeof(packet));
  }
};

template <class T>
inline constexpr bool fits_packets =
    sizeof(T) == 1 || sizeof(T) == 2 || sizeof(T) == 4 || sizeof(T) == 8;

} // namespace detail::tiling
} // namespace kiln
