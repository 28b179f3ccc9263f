// What the threads of a block share, beyond the plain barrier: votes, and dynamic shared memory.
#pragma once

#include <kiln/thread.hpp>
#include <kiln/view.hpp>

namespace kiln {

// Each is `syncthreads`, and also tells every thread about the `predicate` of all.

KILN_DETAIL_INLINE int syncthreads_count(bool predicate) noexcept {
  return static_cast<int>(__kiln_syncthreads_vote(detail::block_count, predicate));
}
KILN_DETAIL_INLINE bool syncthreads_and(bool predicate) noexcept {
  return __kiln_syncthreads_vote(detail::block_and, predicate) != 0;
}
KILN_DETAIL_INLINE bool syncthreads_or(bool predicate) noexcept {
  return __kiln_syncthreads_vote(detail::block_or, predicate) != 0;
}

/// The `shared_bytes` of the launch.
KILN_DETAIL_INLINE index_t dynamic_shared_bytes() noexcept {
  return detail::read_register(detail::dynamic_shared_size, 0);
}

/// `count` uninitialised elements of the block's dynamic shared memory, whose start is aligned to
/// 16 bytes, or as `T` asks. Every call refers to the same memory.
template <class T>
KILN_DETAIL_INLINE view<T, 1, c_order> dynamic_shared(index_t count,
                                                      index_t byte_offset = 0) noexcept {
  static_assert(alignof(T) <= 128, "dynamic shared memory is aligned to no more than 128 bytes");
  if (count > 0) {
    detail::__kiln_check_index(byte_offset, dynamic_shared_bytes());
    detail::__kiln_check_index(count - 1,
                               (dynamic_shared_bytes() - byte_offset) / index_t{sizeof(T)});
  }
  void* start = nullptr;
  if constexpr (alignof(T) > 16)
    start = __builtin_assume_aligned(__kiln_dynamic_shared(), alignof(T)); // the plugin sees to it
  else
    start = __kiln_dynamic_shared();
  return {static_cast<T*>(detail::advance_bytes(start, byte_offset)), count};
}

/// As many elements as the launch has room for.
template <class T>
KILN_DETAIL_INLINE view<T, 1, c_order> dynamic_shared() noexcept {
  return dynamic_shared<T>(dynamic_shared_bytes() / index_t{sizeof(T)});
}

namespace detail {

KILN_DETAIL_INLINE unsigned block_threads() noexcept {
  const dims size = block_dim();
  return static_cast<unsigned>(size.x * size.y * size.z);
}

/// The place of `at` among `extent`, with x running fastest.
KILN_DETAIL_INLINE index_t linear_position(dims at, dims extent) noexcept {
  return (at.z * extent.y + at.y) * extent.x + at.x;
}

KILN_DETAIL_INLINE unsigned rank_in_block() noexcept {
  return static_cast<unsigned>(linear_position(thread_idx(), block_dim()));
}

} // namespace detail

} // namespace kiln
