// Gives each thread the total of all that comes before it, in one pass over the tiles.
//
// Tiles form groups of 32. A tile posts its total, and reads those of the earlier tiles in its
// group. The last of a group posts the group's total, and later the total up to the group's end.
// What comes before a group is by definition a fold of the groups' totals from left to right. So it
// has the same bits from whichever posted result a tile starts, and timing never shows.
#pragma once

#include <kiln/atomic.hpp>
#include <kiln/detail/algorithm/call.hpp>
#include <kiln/detail/algorithm/tiles.hpp>

namespace kiln::detail::algorithm {

/// A value that is written once. Each word holds seven of its bytes, and says that it has been
/// written, so no fence is needed. The bytes from `Bytes` on are zero. It has a sector of the cache
/// to itself, since writes beside it would slow its readers.
template <class T, std::size_t Bytes>
class alignas(32) posted {
public:
  KILN_DETAIL_INLINE void write(const T& value) noexcept {
    const auto* const bytes = reinterpret_cast<const unsigned char*>(__builtin_addressof(value));
    KILN_DETAIL_UNROLL
    for (std::size_t k = 0; k < count; ++k) {
      std::uint64_t word = 0;
      __builtin_memcpy(&word, bytes + 7 * k, bytes_in(k));
      atomic::store(words_[k], written | word);
    }
  }

  /// Leaves garbage in `value` if it returns false.
  KILN_DETAIL_INLINE bool read(T& value) noexcept {
    auto* const bytes = reinterpret_cast<unsigned char*>(__builtin_addressof(value));
    std::uint64_t all = written;
    __builtin_memset(bytes, 0, sizeof(T));
    KILN_DETAIL_UNROLL
    for (std::size_t k = 0; k < count; ++k) {
      const std::uint64_t word = atomic::load(words_[k]);
      __builtin_memcpy(bytes + 7 * k, &word, bytes_in(k));
      all &= word;
    }
    return all != 0;
  }

  /// Lets readers go on, whether or not it was written.
  KILN_DETAIL_INLINE void release() noexcept {
    for (std::uint64_t& word : words_)
      atomic::or_(word, written);
  }

private:
  static constexpr std::size_t count = (Bytes + 6) / 7;
  static constexpr std::uint64_t written = std::uint64_t{1} << 63;
  static constexpr std::size_t bytes_in(std::size_t word) {
    return word + 1 < count ? 7 : Bytes - 7 * word;
  }

  std::uint64_t words_[count];
};

/// Numbers the tiles in the order in which their blocks start, so that none waits for a block that
/// is not running. It is a barrier.
KILN_DETAIL_INLINE index_t claim_tile(std::uint32_t* counter) {
  KILN_DETAIL_SHARED static std::uint32_t tile;
  if (thread_in_block() == 0)
    tile = counter ? atomic::add(*counter, 1) : 0;
  kiln::syncthreads();
  return tile;
}

/// Enough for any number of elements.
inline constexpr std::size_t count_bytes = 7;

/// Only the first `Bytes` of a total may be other than zero.
template <class T, int Threads, std::size_t Bytes = sizeof(T)>
class chain {
  using post = posted<T, Bytes>;
  struct group_post {
    post total;
    post through; ///< with all earlier groups
  };

public:
  static index_t room(index_t tiles) noexcept {
    return tiles > 1 ? call::room_for<std::uint32_t>(1) +
                           call::room_for<group_post>(tiles / group) + call::room_for<post>(tiles)
                     : 0;
  }

  chain(call& here, index_t tiles) : last_(tiles - 1) {
    if (tiles == 1)
      return;
    counter_ = here.take<std::uint32_t>(1);
    groups_ = here.take<group_post>(tiles / group);
    tiles_ = here.take<post>(tiles);
    here.clear_from(counter_);
  }

  /// This block's tile, or -1 if the thread must end. `barriers` is how many the block passes
  /// between this and `total_before`.
  ///
  /// A thread that fails ends, and later blocks would wait for its totals for ever. So a kernel
  /// that can fail gets one more warp, which runs none of the user's code and releases them.
  KILN_DETAIL_INLINE index_t start(int barriers = 0) const {
    const index_t tile = claim_tile(counter_);
    if (__builtin_expect(thread_in_block() < Threads, true))
      return tile;
    for (int passed = 0; passed < barriers + 3; ++passed)
      kiln::syncthreads();
    if (lane_in_warp() == 0 && tile != last_) {
      tiles_[tile].release();
      if (tile % group == group - 1) {
        total_of(tile / group).release();
        total_through(tile / group).release();
      }
    }
    return -1;
  }

  /// `first`, and then the `total` of each earlier thread of each tile. Only the last tile may have
  /// fewer than all its threads `valid`. The others get garbage.
  template <class Op>
  KILN_DETAIL_INLINE maybe<T> total_before(index_t tile, const T& total, int valid, Op& op,
                                           maybe<T> first = {}) const {
    constexpr int warps = Threads / warp_size;
    KILN_DETAIL_SHARED static slots<T, warps> of_warps;
    KILN_DETAIL_SHARED static slots<T, 3> found;
    const int lane = lane_in_warp(), warp = warp_in_block();
    const int place = static_cast<int>(tile) & (group - 1);
    const bool is_valid = thread_in_block() < valid, is_needed = tile != last_;

    const T through_lane = algorithm::scan_lanes(total, is_valid, op);
    if (lane == warp_size - 1)
      of_warps[warp] = through_lane;
    kiln::syncthreads();
    const T through_warp =
        algorithm::scan_lanes<warps>(of_warps[lane < warps ? lane : 0], lane < valid >> 5, op);
    if (warp == 0)
      scan_group(tile, kiln::shfl_sync(full_mask, through_warp, warps - 1), found, op);
    else if (warp == 1 && tile >= group)
      fold_groups(tile / group, found[of_groups], op);
    kiln::syncthreads();

    if (tile >= group)
      first.set(found[of_groups]);
    if (thread_in_block() == 0 && place == group - 1 && is_needed)
      total_through(tile / group).write(first.then(found[of_group], op));
    if (block_dim().x > Threads)
      kiln::syncthreads();

    const T of_earlier_warps = kiln::shfl_sync(full_mask, through_warp, warp - 1);
    const T of_earlier_lanes = kiln::shfl_up_sync(full_mask, through_lane, 1);
    if (is_valid && place > 0)
      first.set(first.then(found[of_tiles], op));
    if (is_valid && warp > 0)
      first.set(first.then(of_earlier_warps, op));
    if (is_valid && lane > 0)
      first.set(first.then(of_earlier_lanes, op));
    return first;
  }

private:
  static constexpr int group = warp_size;
  /// The totals of the earlier groups, of the earlier tiles of this one, and of all its tiles.
  static constexpr int of_groups = 0, of_tiles = 1, of_group = 2;

  KILN_DETAIL_INLINE post& total_of(index_t position) const { return groups_[position].total; }
  KILN_DETAIL_INLINE post& total_through(index_t position) const {
    return groups_[position].through;
  }

  /// Run by one warp.
  template <class Op>
  KILN_DETAIL_INLINE void scan_group(index_t tile, T total, slots<T, 3>& found, Op& op) const {
    const int lane = lane_in_warp(), place = static_cast<int>(tile) & (group - 1);
    const bool posts = lane == place && tile != last_;
    if (posts)
      tiles_[tile].write(total);
    kiln::syncwarp();
    while (lane < place && !tiles_[tile - place + lane].read(total))
      kiln::nanosleep(gpu_policy::pause_ns);
    total = algorithm::scan_lanes(total, lane < place || posts, op);
    if (lane == place - 1)
      found[of_tiles] = total;
    if (posts && place == group - 1)
      total_of(tile / group).write(found[of_group] = total);
  }

  /// Run by one warp, whose lanes look at the groups before `end`, the nearest first.
  template <class Op>
  KILN_DETAIL_INLINE void fold_groups(index_t end, T& result, Op& op) const {
    const index_t own = end - 1 - lane_in_warp();
    slots<T, 2> seen = {};
    bool has_through = own < 0, has_total = false;
    int nearest = 0;
    for (;; kiln::nanosleep(gpu_policy::pause_ns)) {
      if (!has_through) {
        has_total = total_of(own).read(seen[0]) && own > 0;
        has_through = total_through(own).read(seen[1]);
      }
      const std::uint32_t starts = kiln::ballot_sync(full_mask, has_through);
      const std::uint32_t gaps = kiln::ballot_sync(full_mask, !has_through && !has_total);
      nearest = starts != 0 ? __builtin_ctz(starts) : 0;
      if (starts != 0 && (gaps & ((1U << nearest) - 1)) == 0)
        break;
    }
    T total = kiln::shfl_sync(full_mask, seen[1], nearest);
    KILN_DETAIL_NO_UNROLL
    while (nearest-- > 0)
      total = algorithm::combine(op, total, kiln::shfl_sync(full_mask, seen[0], nearest));
    if (lane_in_warp() == 0)
      result = total;
  }

  index_t last_;
  std::uint32_t* counter_ = nullptr;
  group_post* groups_ = nullptr;
  post* tiles_ = nullptr;
};

} // namespace kiln::detail::algorithm
