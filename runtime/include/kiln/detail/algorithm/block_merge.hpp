// Merges and sorts in a block's shared memory. All of it is stable. If the comparison is no order,
// elements may be lost or repeated, but every access stays inside and every loop ends.
#pragma once

#include <kiln/detail/algorithm/bounds.hpp>
#include <kiln/detail/algorithm/tiles.hpp>

namespace kiln::detail::algorithm {

/// Among the first `taken` results of a merge, how many come from its first run. `is_before(j, i)`
/// says whether element `j` of the second is less than element `i` of the first.
template <class Index, class IsBefore>
KILN_DETAIL_INLINE Index split_merge(Index first_length, Index second_length, Index taken,
                                     IsBefore is_before) {
  return algorithm::first_failing<Index>(taken > second_length ? taken - second_length : 0,
                                         taken < first_length ? taken : first_length,
                                         [&](Index i) { return !is_before(taken - 1 - i, i); });
}

/// A merge reads up to this many elements past its runs, and does not compare them.
template <int Items>
inline constexpr int merge_slack = Items + 1;

/// Gives `items` the results from number `taken` on of merging [begin, middle) with [middle, end).
template <class T, int Items, class Less>
KILN_DETAIL_INLINE void merge_staged(const T* staged, int begin, int middle, int end, int taken,
                                     slots<T, Items>& items, Less& less) {
  taken = filled(taken, end - begin);
  int a = begin +
          algorithm::split_merge(middle - begin, end - middle, taken, [&](int j, int i) -> bool {
            return static_cast<bool>(less(staged[middle + j], staged[begin + i]));
          });
  // Each step advances one of the two, so their sum is known.
  const int sum = begin + middle + taken;
  T from_a = staged[a], from_b = staged[sum - a];
  KILN_DETAIL_UNROLL
  for (int k = 0; k < Items; ++k) {
    const int b = sum + k - a;
    const bool takes_b = b < end && (a >= middle || less(static_cast<const T&>(from_b),
                                                         static_cast<const T&>(from_a)));
    items[k] = takes_b ? T(from_b) : T(from_a);
    const T next = staged[(takes_b ? b : a) + 1];
    a += !takes_b;
    from_a = takes_b ? T(from_a) : T(next);
    from_b = takes_b ? T(next) : T(from_b);
  }
}

/// Sorts the first `count` of a block's `items`, which are in the blocked order before and after.
/// It starts without a barrier, and ends with one if it has used `staged`.
template <class T, int Items, class Less>
KILN_DETAIL_INLINE void sort_items(slots<T, Items>& items, T* staged, int thread, int count,
                                   Less& less) {
  const int own = thread * Items;
  KILN_DETAIL_NO_UNROLL
  for (int round = 0; round < (Items + 1) / 2; ++round) {
    KILN_DETAIL_UNROLL
    for (int step = 0; step < Items - 1; ++step) {
      // The even pairs of neighbours, and then the odd ones.
      const int k = step < Items / 2 ? 2 * step : 2 * (step - Items / 2) + 1;
      const T low = items[k], high = items[k + 1];
      const bool swaps = k + 1 < count - own && less(high, low);
      items[k] = swaps ? T(high) : T(low);
      items[k + 1] = swaps ? T(low) : T(high);
    }
  }
  KILN_DETAIL_NO_UNROLL
  for (int threads = 1; threads * Items < count; threads *= 2) {
    KILN_DETAIL_UNROLL
    for (int k = 0; k < Items; ++k)
      staged[own + k] = items[k];
    kiln::syncthreads();
    const int first = (thread & -(2 * threads)) * Items, width = threads * Items;
    algorithm::merge_staged(staged, filled(first, count), filled(first + width, count),
                            filled(first + 2 * width, count), own - first, items, less);
    kiln::syncthreads();
  }
}

} // namespace kiln::detail::algorithm
