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

KILN_DETAIL_INLINE index_t at_most(index_t value, index_t bound) noexcept {
  return value < bound ? value : bound;
}

/// `best` suits elements of 4 bytes. Larger ones get as many items as fit in `budget` bytes a
/// thread, and smaller blocks. The number is odd, so that threads which walk their own items in
/// shared memory use different banks.
constexpr tile_shape shape_for(std::size_t bytes, tile_shape best, std::size_t budget) noexcept {
  const int fitting = static_cast<int>(budget / bytes);
  const int items = fitting >= best.items ? best.items : fitting < 2 ? 1 : (fitting - 1) | 1;
  return bytes <= 8 ? tile_shape{best.threads, items, best.blocks}
                    : tile_shape{bytes <= 96 ? 256 : 64, items};
}

/// Measured on Hopper. It stays within the shared memory and threads of every supported GPU.
struct gpu_policy {
  static constexpr tile_shape scan(std::size_t bytes) {
    return shape_for(bytes, {256, 45, 4}, 180);
  }
  static constexpr tile_shape segments(std::size_t bytes) {
    return shape_for(bytes, {256, 31, 4}, 124);
  }
  static constexpr tile_shape short_segments(std::size_t bytes) {
    return shape_for(bytes, {256, 9, 4}, 36);
  }
  static constexpr tile_shape fold(std::size_t bytes) { return shape_for(bytes, {256, 15, 4}, 60); }
  static constexpr tile_shape select(std::size_t bytes) {
    return shape_for(bytes, {512, 31, 2}, 124);
  }
  static constexpr tile_shape runs(std::size_t bytes) {
    return shape_for(bytes, {256, 29, 3}, 116);
  }
  static constexpr tile_shape radix(std::size_t bytes) {
    return shape_for(bytes, {256, 31, 4}, 184);
  }
  static constexpr tile_shape radix_pairs(std::size_t bytes) {
    return shape_for(bytes, {384, 27, 2}, 108);
  }
  static constexpr tile_shape merge(std::size_t bytes) {
    return shape_for(bytes, {512, 17, 3}, 68);
  }
  static constexpr tile_shape count(std::size_t bytes) {
    return {512, static_cast<int>(32 / bytes), 3};
  }

  /// Between two looks at what earlier tiles have posted.
  static constexpr unsigned pause_ns = 100;
  static constexpr index_t most_fold_blocks = 4096;
  /// Within these, a warp takes each segment.
  static constexpr index_t short_input = index_t{1} << 21, least_mean_segment = 64,
                           most_mean_segment = 2048;
  /// Of 32 bits, in shared memory.
  static constexpr int counters = 8192;

  /// How many earlier tiles a thread of a radix sort reads at once.
  static constexpr int radix_window = 4;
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
