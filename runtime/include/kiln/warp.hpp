// Operations among the 32 threads of a warp. A `mask` has a bit for each lane that takes part; the
// call waits until each of those has made it with the same mask, or has ended.
#pragma once

#include <kiln/detail/abi.hpp>
#include <kiln/detail/primitives.hpp>

#include <type_traits>

namespace kiln {

inline constexpr int warp_size = 32;
inline constexpr std::uint32_t full_mask = 0xffffffff;

namespace detail {

/// Moves `value` a word at a time.
template <class T>
KILN_DETAIL_INLINE T shuffle(warp_operation mode, std::uint32_t mask, T value, int lane,
                             int width) noexcept {
  static_assert(std::is_trivially_destructible_v<T> && !std::is_polymorphic_v<T>,
                "a shuffle copies bytes, so it takes only plain types");
  std::uint32_t words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, static_cast<const void*>(__builtin_addressof(value)), sizeof(T));
  for (std::uint32_t& word : words)
    word = __kiln_shfl_sync(mode, mask, word, static_cast<std::uint32_t>(lane),
                            static_cast<std::uint32_t>(width));
  __builtin_memcpy(static_cast<void*>(__builtin_addressof(value)), words, sizeof(T));
  return value;
}

template <class T>
KILN_DETAIL_INLINE std::uint32_t match(warp_operation narrow, warp_operation wide,
                                       std::uint32_t mask, T value) noexcept {
  static_assert(sizeof(T) <= 8 &&
                    (std::is_scalar_v<T> || std::has_unique_object_representations_v<T>),
                "a match compares bits, so it takes at most 8 bytes, without padding");
  std::uint64_t bits = 0;
  __builtin_memcpy(&bits, __builtin_addressof(value), sizeof(T));
  return __kiln_match_sync(sizeof(T) <= 4 ? narrow : wide, mask, bits);
}

} // namespace detail

/// This thread's place in its warp. A block's threads fill warps with x running fastest.
KILN_DETAIL_INLINE int laneid() noexcept { return static_cast<int>(__kiln_laneid()); }

/// The lanes below this one.
KILN_DETAIL_INLINE std::uint32_t lanemask_lt() noexcept { return (1U << laneid()) - 1; }

/// The lanes that happen to be running together with this one.
KILN_DETAIL_INLINE std::uint32_t activemask() noexcept { return __kiln_activemask(); }

/// Waits for the lanes of `mask`, and makes their writes visible.
KILN_DETAIL_INLINE void syncwarp(std::uint32_t mask = full_mask) noexcept { __kiln_syncwarp(mask); }

// A `width`, which is a power of two, splits the warp into groups that shuffle by themselves.

/// The `value` of lane `source`, modulo `width`.
template <class T>
KILN_DETAIL_INLINE T shfl_sync(std::uint32_t mask, T value, int source,
                               int width = warp_size) noexcept {
  return detail::shuffle(detail::shuffle_index, mask, value, source, width);
}

/// The `value` of the lane `delta` below; this lane's own if there is none.
template <class T>
KILN_DETAIL_INLINE T shfl_up_sync(std::uint32_t mask, T value, int delta,
                                  int width = warp_size) noexcept {
  return detail::shuffle(detail::shuffle_up, mask, value, delta, width);
}

/// The `value` of the lane `delta` above; this lane's own if there is none.
template <class T>
KILN_DETAIL_INLINE T shfl_down_sync(std::uint32_t mask, T value, int delta,
                                    int width = warp_size) noexcept {
  return detail::shuffle(detail::shuffle_down, mask, value, delta, width);
}

/// The `value` of lane `laneid() ^ flip`.
template <class T>
KILN_DETAIL_INLINE T shfl_xor_sync(std::uint32_t mask, T value, int flip,
                                   int width = warp_size) noexcept {
  return detail::shuffle(detail::shuffle_xor, mask, value, flip, width);
}

KILN_DETAIL_INLINE bool all_sync(std::uint32_t mask, bool predicate) noexcept {
  return __kiln_vote_sync(detail::vote_all, mask, predicate) != 0;
}
KILN_DETAIL_INLINE bool any_sync(std::uint32_t mask, bool predicate) noexcept {
  return __kiln_vote_sync(detail::vote_any, mask, predicate) != 0;
}
/// Whether the lanes agree.
KILN_DETAIL_INLINE bool eq_sync(std::uint32_t mask, bool predicate) noexcept {
  return __kiln_vote_sync(detail::vote_equal, mask, predicate) != 0;
}
/// The lanes whose `predicate` is true.
KILN_DETAIL_INLINE std::uint32_t ballot_sync(std::uint32_t mask, bool predicate) noexcept {
  return __kiln_vote_sync(detail::vote_ballot, mask, predicate);
}

/// The lanes whose `value` has the same bits as this one's.
template <class T>
KILN_DETAIL_INLINE std::uint32_t match_any_sync(std::uint32_t mask, T value) noexcept {
  return detail::match(detail::match_any_32, detail::match_any_64, mask, value);
}

struct match_all_result {
  std::uint32_t mask; ///< the lanes that took part if `all_equal`, and else zero
  bool all_equal;
};

template <class T>
KILN_DETAIL_INLINE match_all_result match_all_sync(std::uint32_t mask, T value) noexcept {
  const std::uint32_t lanes =
      detail::match(detail::match_all_32, detail::match_all_64, mask, value);
  return {lanes, lanes != 0};
}

} // namespace kiln
