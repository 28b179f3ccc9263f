// Scans and sorts among the threads of a warp or a block, in the order of the threads.
#pragma once

#include <kiln/algorithm/operation.hpp>
#include <kiln/collectives.hpp>
#include <kiln/detail/algorithm/block_merge.hpp>

namespace kiln {

namespace detail::algorithm {

template <class Op, class T>
concept operation_on = std::is_invocable_v<Op&, const T&, const T&>;

/// Over exactly `lanes`. `before` gets the total without this lane, if there is a lower one.
template <class T, class Op>
KILN_DETAIL_INLINE T scan_some_lanes(std::uint32_t lanes, T value, Op& op, maybe<T>& before) {
  const int lane = laneid();
  const std::uint32_t lower = lanes & lanemask_lt();
  const int previous = lower != 0 ? 31 - __builtin_clz(lower) : -1;
  if (__builtin_expect(lanes == full_mask, true)) {
    for (int distance = 1; distance < warp_size; distance *= 2)
      if (const T below = kiln::shfl_up_sync(full_mask, value, distance); lane >= distance)
        value = algorithm::combine(op, below, value);
  } else {
    // Each lane knows the one that is twice as far below after each step.
    int source = previous;
    KILN_DETAIL_NO_UNROLL
    for (int distance = 1; distance < warp_size; distance *= 2) {
      const int from = source < 0 ? lane : source;
      const T below = kiln::shfl_sync(lanes, value, from);
      const int further = kiln::shfl_sync(lanes, source, from);
      if (source >= 0)
        value = algorithm::combine(op, below, value);
      source = further;
    }
  }
  before.value[0] = kiln::shfl_sync(lanes, value, previous < 0 ? lane : previous);
  before.is_present = previous >= 0;
  return value;
}

/// Returns the inclusive result, and puts the total of the earlier threads into `before`.
template <class T, class Op>
KILN_DETAIL_INLINE T scan_block(T value, Op& op, maybe<T>& before) {
  KILN_DETAIL_SHARED static slots<T, warp_size> of_warps;
  KILN_DETAIL_SHARED static std::uint32_t living;
  const int warp = static_cast<int>(detail::rank_in_block()) / warp_size;
  const std::uint32_t lanes = kiln::ballot_sync(full_mask, true);
  value = algorithm::scan_some_lanes(lanes, value, op, before);
  if (lanes >> laneid() == 1)
    of_warps[warp] = value;

  maybe<T> earlier;
  if (__builtin_expect(syncthreads_count(true) == static_cast<int>(detail::block_threads()) &&
                           detail::block_threads() % warp_size == 0,
                       true)) {
    const int lane = laneid();
    T total = of_warps[lane < warp ? lane : 0];
    KILN_DETAIL_NO_UNROLL
    for (int distance = 1; distance < warp; distance *= 2)
      if (const T below = kiln::shfl_up_sync(full_mask, total, distance);
          lane >= distance && lane < warp)
        total = algorithm::combine(op, below, total);
    earlier.value[0] = kiln::shfl_sync(full_mask, total, warp - 1);
    earlier.is_present = warp > 0;
  } else {
    // Threads, and perhaps whole warps, are missing.
    atomic::store(living, 0);
    kiln::syncthreads();
    atomic::or_(living, 1U << warp);
    kiln::syncthreads();
    KILN_DETAIL_NO_UNROLL
    for (std::uint32_t left = living & ((1U << warp) - 1); left != 0; left &= left - 1)
      earlier.set(earlier.then(of_warps[__builtin_ctz(left)], op));
  }
  kiln::syncthreads();
  if (before.is_present)
    before.value[0] = earlier.then(before.value[0], op);
  else
    before = earlier;
  return earlier.then(value, op);
}

} // namespace detail::algorithm

/// Combines the `value` of this lane and of each lower one of `mask` that exists and has not ended.
template <class T, detail::algorithm::operation_on<T> Op>
KILN_DETAIL_INLINE T warp_scan(T value, Op op, std::uint32_t mask = full_mask) {
  detail::algorithm::maybe<T> before;
  return detail::algorithm::scan_some_lanes(ballot_sync(mask, true), value, op, before);
}

/// The exclusive form: `init`, combined with the values of the lower lanes only.
template <class T, detail::algorithm::operation_on<T> Op>
KILN_DETAIL_INLINE T warp_scan(T value, std::type_identity_t<T> init, Op op,
                               std::uint32_t mask = full_mask) {
  detail::algorithm::maybe<T> before;
  detail::algorithm::scan_some_lanes(ballot_sync(mask, true), value, op, before);
  return before.is_present ? detail::algorithm::combine(op, init, before.value[0]) : init;
}

/// Combines the `value` of this thread and of each earlier one of the block that has not ended. It
/// is also a barrier.
template <class T, class Op>
KILN_DETAIL_INLINE T block_scan(T value, Op op) {
  detail::algorithm::maybe<T> before;
  return detail::algorithm::scan_block(value, op, before);
}

/// The exclusive form: `init`, combined with the values of the earlier threads only.
template <class T, class Op>
KILN_DETAIL_INLINE T block_scan(T value, std::type_identity_t<T> init, Op op) {
  detail::algorithm::maybe<T> before;
  detail::algorithm::scan_block(value, op, before);
  return before.is_present ? detail::algorithm::combine(op, init, before.value[0]) : init;
}

/// Sorts the `items` of all threads as one stable sequence, in which the first thread's come first.
/// Every thread of the block must call it. It takes shared memory for `MostThreads` threads.
template <int MostThreads = 1024, class T, int Items,
          class Less = detail::algorithm::ascending_order>
KILN_DETAIL_INLINE void block_sort(T (&items)[Items], Less less = {}) {
  using namespace detail::algorithm;
  KILN_DETAIL_SHARED static slots<T, MostThreads * Items + merge_slack<Items>> staged;
  const auto threads = static_cast<int>(detail::block_threads());
  if (syncthreads_count(true) != threads || threads > MostThreads)
    __assert_fail(
        "kiln::block_sort needs every thread of the block, and no more than its template argument",
        __FILE__, __LINE__, "block_sort");
  detail::algorithm::sort_items(reinterpret_cast<slots<T, Items>&>(items), staged.data(),
                                static_cast<int>(detail::rank_in_block()), threads * Items, less);
}

/// The same for one value a thread. Returns the one whose place is this thread's.
template <int MostThreads = 1024, class T, class Less = detail::algorithm::ascending_order>
  requires(!std::is_array_v<T>)
[[nodiscard]] KILN_DETAIL_INLINE T block_sort(const T& value, Less less = {}) {
  T items[] = {value};
  kiln::block_sort<MostThreads>(items, less);
  return items[0];
}

} // namespace kiln
