// Reductions over a warp and over a block. `op` must be associative but need not be commutative:
// values are combined in the order of their threads, and every thread gets the same result.
#pragma once

#include <kiln/atomic.hpp>
#include <kiln/block.hpp>
#include <kiln/warp.hpp>

namespace kiln {

namespace detail {

template <class T, class Op>
KILN_DETAIL_INLINE T combine_in_order(const T& own, const T& other, bool other_is_first, Op& op) {
  const T first = other_is_first ? other : own;
  const T second = other_is_first ? own : other;
  return static_cast<T>(op(first, second));
}

/// Room for a value from each warp of a block, and for their total. `T` may lack a constructor
/// that leaves it uninitialised.
template <class T>
struct reduction_slots {
  static constexpr unsigned total = warp_size;

  KILN_DETAIL_INLINE void write(unsigned slot, const T& value) noexcept {
    __builtin_memcpy(slots[slot].bytes, static_cast<const void*>(__builtin_addressof(value)),
                     sizeof(T));
  }
  KILN_DETAIL_INLINE void read(unsigned slot, T& value) const noexcept {
    __builtin_memcpy(static_cast<void*>(__builtin_addressof(value)), slots[slot].bytes, sizeof(T));
  }

  struct alignas(T) {
    unsigned char bytes[sizeof(T)];
  } slots[total + 1];
  std::uint32_t written; ///< a bit for each warp; kept only when some have ended
};

/// Over exactly `lanes`. After each step the lanes of a group twice as wide all hold its result.
template <class T, class Op>
KILN_DETAIL_INLINE T reduce_lanes(std::uint32_t lanes, T value, Op& op) {
  const int lane = laneid();
  if (__builtin_expect(lanes == full_mask, true)) {
    for (int width = 1; width < warp_size; width *= 2)
      value = detail::combine_in_order(value, kiln::shfl_xor_sync(full_mask, value, width),
                                       (lane & width) != 0, op);
    return value;
  }
  KILN_DETAIL_NO_UNROLL
  for (int width = 1; width < warp_size; width *= 2) {
    const std::uint32_t neighbours = lanes & (((1U << width) - 1) << ((lane ^ width) & -width));
    const T other = kiln::shfl_sync(lanes, value, neighbours ? __builtin_ctz(neighbours) : lane);
    if (neighbours)
      value = detail::combine_in_order(value, other, (lane & width) != 0, op);
  }
  return value;
}

/// Run by the whole of the block's first warp.
template <class T, class Op>
KILN_DETAIL_INLINE void total_slots(reduction_slots<T>& shared, unsigned warps, T value, Op& op) {
  const auto lane = static_cast<unsigned>(laneid());
  shared.read(lane < warps ? lane : 0, value);
  for (unsigned width = 1; width < warp_size; width *= 2) {
    if (width >= warps)
      continue; // with a `break`, LLVM would not know the count
    const T above = kiln::shfl_down_sync(full_mask, value, static_cast<int>(width));
    if (lane + width < warps)
      value = detail::combine_in_order(value, above, false, op);
  }
  if (lane == 0)
    shared.write(shared.total, value);
}

/// The slow way, for a block in which threads, and perhaps whole warps, have ended.
template <class T, class Op>
KILN_DETAIL_INLINE T total_written_slots(reduction_slots<T>& shared, unsigned warp, T value,
                                         Op& op) {
  atomic::store(shared.written, 0);
  syncthreads();
  atomic::or_(shared.written, 1U << warp);
  syncthreads();
  std::uint32_t left = shared.written;
  shared.read(static_cast<unsigned>(__builtin_ctz(left)), value);
  KILN_DETAIL_NO_UNROLL
  while ((left &= left - 1) != 0) {
    T next = value;
    shared.read(static_cast<unsigned>(__builtin_ctz(left)), next);
    value = detail::combine_in_order(value, next, false, op);
  }
  syncthreads();
  return value;
}

} // namespace detail

/// Combines the `value` of each lane of `mask` that exists and has not ended.
template <class T, class Op>
KILN_DETAIL_INLINE T warp_reduce(T value, Op op, std::uint32_t mask = full_mask) {
  return detail::reduce_lanes(ballot_sync(mask, true), value, op);
}

/// Combines the `value` of each thread of the block that has not ended. It is also a barrier.
template <class T, class Op>
KILN_DETAIL_INLINE T block_reduce(T value, Op op) {
  KILN_DETAIL_SHARED static detail::reduction_slots<T> shared;
  const unsigned threads = detail::block_threads();
  const unsigned warps = (threads + warp_size - 1) / warp_size;
  const unsigned warp = detail::rank_in_block() / warp_size;

  const std::uint32_t lanes = ballot_sync(full_mask, true);
  value = detail::reduce_lanes(lanes, value, op);
  if ((lanes & lanemask_lt()) == 0)
    shared.write(warp, value);
  if (__builtin_expect(syncthreads_count(true) != static_cast<int>(threads), false))
    return detail::total_written_slots(shared, warp, value, op);
  // The next call writes the warps' slots after this second barrier, and the total after its own
  // first one, so no third is needed.
  if (warp == 0)
    detail::total_slots(shared, warps, value, op);
  syncthreads();
  shared.read(shared.total, value);
  return value;
}

} // namespace kiln
