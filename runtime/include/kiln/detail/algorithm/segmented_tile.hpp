// A scan that starts afresh at each *head*, so that segments of very different lengths cost nothing
// extra. A segment's total is what the scan has reached just before the next head. The position
// after the last element counts as a head too.
#pragma once

#include <kiln/bits.hpp>
#include <kiln/detail/algorithm/chain.hpp>

namespace kiln::detail::algorithm {

/// Of consecutive elements: their total from the last head on, and how many are heads, or whether
/// any is.
template <class T, class Heads>
struct open_segment {
  static constexpr std::size_t bytes =
      sizeof(T) + (sizeof(Heads) < count_bytes ? sizeof(Heads) : count_bytes);

  using unaligned [[gnu::aligned(1)]] = Heads;

  T total;
  unaligned heads;
};

template <class T, class Heads, tile_shape Shape>
using segment_chain = chain<open_segment<T, Heads>, Shape.threads, open_segment<T, Heads>::bytes>;

template <class Op>
struct join_segments {
  template <class T, class Heads>
  KILN_DETAIL_INLINE open_segment<T, Heads> operator()(const open_segment<T, Heads>& a,
                                                       const open_segment<T, Heads>& b) {
    return {b.heads != 0 ? b.total : algorithm::combine(op, a.total, b.total),
            static_cast<Heads>(a.heads + b.heads)};
  }

  Op op;
};

/// A tile's values, and a bit for each that says whether it is a head.
template <class T, class Heads, tile_shape Shape>
struct segmented_tile {
  static constexpr int words = Shape.size() / warp_size;

  /// Replaces each head among the first `count` values by the total of the segment before it.
  /// Returns the heads before this thread's.
  template <class Op>
  KILN_DETAIL_INLINE Heads scan(const segment_chain<T, Heads, Shape>& earlier, index_t tile,
                                int count, join_segments<Op>& join) {
    using carried = open_segment<T, Heads>;
    static_assert(sizeof(carried) < sizeof(T) + sizeof(Heads) + alignof(T));
    const int first = thread_in_block() * Shape.items,
              valid = (count + Shape.items - 1) / Shape.items;
    const std::uint32_t flags = flags_from(first);
    T total = values[first];
    algorithm::for_items<1, Shape.items>(count - first, [&](int k) {
      const T item = values[first + k];
      const bool is_head = (flags >> k & 1) != 0;
      if (is_head)
        values[first + k] = total;
      total = is_head ? item : algorithm::combine(join.op, total, item);
    });
    maybe<carried> found =
        earlier.total_before(tile, {total, static_cast<Heads>(kiln::popc(flags))}, valid, join);
    const carried before = found.value[0];
    // Only a thread's first head ends a segment that began earlier.
    if (const int k = kiln::ffs(flags) - 1; k >= 0 && k < count - first && found.is_present)
      values[first + k] =
          k == 0 ? before.total : algorithm::combine(join.op, before.total, values[first + k]);
    return before.heads;
  }

  KILN_DETAIL_INLINE std::uint32_t flags_from(int first) const {
    // The next word may be another warp's, so it is read only if this thread has bits in it.
    const std::uint64_t both =
        heads[first >> 5] | std::uint64_t{heads[(first + Shape.items - 1) >> 5]} << 32;
    return static_cast<std::uint32_t>(both >> (first & 31)) & ((1U << Shape.items) - 1);
  }

  slots<T, Shape.size()> values;
  std::uint32_t heads[words];
};

} // namespace kiln::detail::algorithm
