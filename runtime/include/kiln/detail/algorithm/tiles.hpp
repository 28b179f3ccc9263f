// Moves a warp's part of a tile between a range, registers and shared memory.
//
// In the *striped* order, item `k` of a lane is element `32 * k + lane`, which suits global memory.
// In the *blocked* order a lane has consecutive elements, which suits an operation that does not
// commute.
#pragma once

#include <kiln/block.hpp>
#include <kiln/detail/algorithm/policy.hpp>
#include <kiln/detail/algorithm/ranges.hpp>
#include <kiln/warp.hpp>

namespace kiln::detail::algorithm {

/// Uninitialised elements, also of a type that has no default constructor.
template <class T, int Count>
struct slots {
  KILN_DETAIL_INLINE T* data() noexcept { return reinterpret_cast<T*>(bytes); }
  KILN_DETAIL_INLINE T& operator[](int position) noexcept { return data()[position]; }

  alignas(T) unsigned char bytes[Count * sizeof(T)];
};

template <class T, class Op>
KILN_DETAIL_INLINE T combine(Op& op, const T& first, const T& second) {
  return static_cast<T>(op(first, second));
}

/// A value that may be absent, since an operation need not have an identity.
template <class T>
struct maybe {
  template <class Op>
  KILN_DETAIL_INLINE T then(const T& next, Op& op) {
    return is_present ? algorithm::combine(op, value[0], next) : next;
  }
  KILN_DETAIL_INLINE void set(const T& other) noexcept {
    value[0] = other;
    is_present = true;
  }

  slots<T, 1> value = {};
  bool is_present = false;
};

KILN_DETAIL_INLINE int thread_in_block() noexcept { return static_cast<int>(thread_idx().x); }
KILN_DETAIL_INLINE int lane_in_warp() noexcept { return thread_in_block() & (warp_size - 1); }
KILN_DETAIL_INLINE int warp_in_block() noexcept { return thread_in_block() >> 5; }

/// How many of `most` places are filled if `count` elements are left.
KILN_DETAIL_INLINE int filled(index_t count, int most) noexcept {
  return count < 0 ? 0 : count < most ? static_cast<int>(count) : most;
}

/// Reads the elements `first`, `first + Step` and so on. Those from `end` on repeat the last one. A
/// thread that has all its items starts their loads together.
template <int Step, class Range, class T, int Items>
KILN_DETAIL_INLINE void load_striped(Range& range, index_t first, index_t end,
                                     slots<T, Items>& items) {
  if (__builtin_expect(first + (Items - 1) * Step < end, true)) {
    KILN_DETAIL_UNROLL
    for (int k = 0; k < Items; ++k)
      items[k] = static_cast<T>(algorithm::load(range, first + k * Step));
  } else if (end > 0) {
    const T last = static_cast<T>(algorithm::load(range, end - 1));
    const int left = filled(end - first, Items * Step);
    KILN_DETAIL_UNROLL
    for (int k = 0; k < Items; ++k)
      items[k] =
          k * Step < left ? static_cast<T>(algorithm::load(range, first + k * Step)) : T(last);
  }
}

/// Copies a warp's elements from `first` on into `staged`, which its lanes may then read.
template <int Items, class Range, class T>
KILN_DETAIL_INLINE void stage(Range& range, index_t first, index_t end, T* staged) {
  slots<T, Items> items;
  algorithm::load_striped<warp_size>(range, first + lane_in_warp(), end, items);
  KILN_DETAIL_UNROLL
  for (int k = 0; k < Items; ++k)
    staged[k * warp_size + lane_in_warp()] = items[k];
  kiln::syncwarp();
}

/// Calls `action(k)` for each `k` from `First` up to `count` or `Items`. Nearly every thread has
/// all its items, and gets code without tests.
template <int First, int Items, class Action>
KILN_DETAIL_INLINE void for_items(int count, Action action) {
  if (__builtin_expect(count >= Items, true)) {
    KILN_DETAIL_UNROLL
    for (int k = First; k < Items; ++k)
      action(k);
  } else {
    KILN_DETAIL_NO_UNROLL
    for (int k = First; k < count; ++k)
      action(k);
  }
}

/// How many striped items this lane has, if the warp has `count` elements.
KILN_DETAIL_INLINE int striped_items(int count) noexcept {
  return (count - lane_in_warp() + warp_size - 1) >> 5;
}

/// The reverse of `stage`, for up to `count` elements.
template <int Items, class Range, class T>
KILN_DETAIL_INLINE void unstage(const T* staged, int count, Range& range, index_t first) {
  kiln::syncwarp();
  algorithm::for_items<0, Items>(striped_items(count), [&](int k) {
    algorithm::store(range, first + lane_in_warp() + k * warp_size,
                     staged[lane_in_warp() + k * warp_size]);
  });
}

/// The grid calls `action(element)` for each of the first `n`, in no particular order.
template <tile_shape Shape, class Range, class Action>
KILN_DETAIL_INLINE void for_each_element(Range& range, index_t n, Action action) {
  const index_t in_tiles = n / Shape.size() * Shape.size();
  KILN_DETAIL_NO_UNROLL
  for (index_t first = block_idx().x * Shape.size(); first < in_tiles;
       first += grid_dim().x * Shape.size()) {
    slots<value_t<Range>, Shape.items> items;
    KILN_DETAIL_UNROLL
    for (int k = 0; k < Shape.items; ++k)
      items[k] = algorithm::load(range, first + thread_in_block() + k * Shape.threads);
    KILN_DETAIL_UNROLL
    for (int k = 0; k < Shape.items; ++k)
      action(items[k]);
  }
  KILN_DETAIL_NO_UNROLL
  for (index_t i = in_tiles + kiln::grid(); i < n; i += kiln::gridsize())
    action(algorithm::load(range, i));
}

/// An inclusive scan over the first `Lanes` lanes of a full warp. Those that are not `valid` come
/// last, and `op` never sees their values.
template <int Lanes = warp_size, class T, class Op>
KILN_DETAIL_INLINE T scan_lanes(T value, bool valid, Op& op) {
  KILN_DETAIL_UNROLL
  for (int distance = 1; distance < Lanes; distance *= 2) {
    const T below = kiln::shfl_up_sync(full_mask, value, distance);
    if (valid && lane_in_warp() >= distance)
      value = algorithm::combine(op, below, value);
  }
  return value;
}

} // namespace kiln::detail::algorithm
