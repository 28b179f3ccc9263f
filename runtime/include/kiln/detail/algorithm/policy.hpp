// The tuning of the algorithms. It is no part of any binary interface, so it may change freely,
// but for this: it decides how floating values are grouped, and so their last bits.
#pragma once

#include <kiln/dims.hpp>

#include <cstddef>

namespace kiln::detail::algorithm {

inline constexpr std::size_t largest_element = 512;

/// A block works on a *tile* of consecutive elements, of which each thread holds `items`.
struct tile_shape {
  int threads;
  int items;
  /// How many a multiprocessor should hold, which limits the registers.
  int blocks = 1;

  constexpr int warps() const noexcept { return threads / 32; }
  constexpr int warp_items() const noexcept { return 32 * items; }
  constexpr int size() const noexcept { return threads * items; }
};

constexpr index_t count_parts(index_t n, index_t part) noexcept { return (n + part - 1) / part; }

/// As many items as fit in `budget` bytes a thread, up to `most`. The number is odd, so that
/// threads which walk their own items in shared memory use different banks.
constexpr tile_shape shape_for(std::size_t bytes, int threads, std::size_t budget, std::size_t most,
                               int blocks) noexcept {
  const std::size_t fitting = budget / bytes < most ? budget / bytes : most;
  return {bytes <= 96 ? threads : 64, fitting < 2 ? 1 : static_cast<int>((fitting - 1) | 1),
          bytes <= 8 ? blocks : 1};
}

#ifndef T_SCAN
#define T_SCAN 256, 92, 23, 5
#endif
#ifndef T_SEG
#define T_SEG 256, 92, 23, 5
#endif
#ifndef T_SELECT
#define T_SELECT 256, 92, 23, 4
#endif
#ifndef T_RUNS
#define T_RUNS 256, 136, 17, 4
#endif
#ifndef T_RADIX
#define T_RADIX 384, 120, 21, 3
#endif
#ifndef T_PAIRS
#define T_PAIRS 384, 84, 21, 2
#endif
#ifndef T_MERGE
#define T_MERGE 256, 68, 17, 5
#endif
#ifndef T_COUNT
#define T_COUNT 512, 16, 3
#endif
#ifndef T_WINDOW
#define T_WINDOW 4
#endif
#ifndef T_PAUSE
#define T_PAUSE 100
#endif

/// Measured on Hopper. It stays within the shared memory and threads of every supported GPU.
struct gpu_policy {
  static constexpr tile_shape scan(std::size_t bytes) { return shape_for(bytes, T_SCAN); }
  static constexpr tile_shape segments(std::size_t bytes) { return shape_for(bytes, T_SEG); }
  static constexpr tile_shape fold(std::size_t bytes) { return shape_for(bytes, 256, 60, 15, 4); }
  static constexpr tile_shape select(std::size_t bytes) { return shape_for(bytes, T_SELECT); }
  static constexpr tile_shape runs(std::size_t bytes) { return shape_for(bytes, T_RUNS); }
  static constexpr tile_shape radix(std::size_t bytes) { return shape_for(bytes, T_RADIX); }
  static constexpr tile_shape radix_pairs(std::size_t bytes) { return shape_for(bytes, T_PAIRS); }
  static constexpr tile_shape merge(std::size_t bytes) { return shape_for(bytes, T_MERGE); }
  static constexpr tile_shape count = {T_COUNT};

  /// Between two looks at what earlier tiles have posted.
  static constexpr unsigned pause_ns = T_PAUSE;
  static constexpr index_t most_fold_blocks = 4096;
  /// Of 32 bits, in shared memory.
  static constexpr int counters = 8192;

  /// How many earlier tiles a thread of a radix sort reads at once.
  static constexpr int radix_window = T_WINDOW;
  /// Larger values are sorted by merging.
  static constexpr std::size_t largest_radix_value = 64;
  /// The keys of one launch, whose counts must fit in 30 bits.
  static constexpr index_t radix_portion = index_t{1} << 29;
};

/// On the CPU, one thread works on a *chunk* of consecutive elements.
struct cpu_policy {
  static constexpr index_t chunk = index_t{1} << 14;
  /// For algorithms whose chunks each have a table of counts.
  static constexpr index_t most_tables = 64;
  static constexpr index_t largest_table = index_t{1} << 16;
  static constexpr int insertion_run = 8;
};

} // namespace kiln::detail::algorithm
