// Bit operations on integers of 8 to 64 bits, each in the width of its argument.
#pragma once

#include <kiln/detail/config.hpp>

#include <cstdint>
#include <type_traits>

namespace kiln {

namespace detail {
template <class T>
concept word = std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8;

template <word T>
KILN_DETAIL_INLINE constexpr std::uint64_t zero_extended(T value) noexcept {
  return static_cast<std::make_unsigned_t<T>>(value);
}
} // namespace detail

/// The number of bits that are set.
template <detail::word T>
KILN_DETAIL_INLINE constexpr int popc(T value) noexcept {
  return __builtin_popcountll(detail::zero_extended(value));
}

/// The number of zeros above the highest set bit; the whole width for 0.
template <detail::word T>
KILN_DETAIL_INLINE constexpr int clz(T value) noexcept {
  constexpr int width = 8 * sizeof(T);
  const std::uint64_t bits = detail::zero_extended(value);
  if constexpr (width == 64)
    return bits == 0 ? width : __builtin_clzll(bits);
  else
    return (bits == 0 ? 32 : __builtin_clz(static_cast<unsigned>(bits))) - (32 - width);
}

/// The position of the lowest set bit, counted from 1; 0 for 0.
template <detail::word T>
KILN_DETAIL_INLINE constexpr int ffs(T value) noexcept {
  if constexpr (sizeof(T) == 8)
    return __builtin_ffsll(static_cast<long long>(value));
  else
    return __builtin_ffs(static_cast<int>(value));
}

/// The bits in reverse order.
template <detail::word T>
KILN_DETAIL_INLINE constexpr T brev(T value) noexcept {
  std::uint64_t bits = detail::zero_extended(value);
#ifdef __clang__
  bits = sizeof(T) == 8 ? __builtin_bitreverse64(bits)
                        : std::uint64_t{__builtin_bitreverse32(static_cast<unsigned>(bits))} << 32;
#else
  bits = __builtin_bswap64(bits);
  bits = (bits & 0x0f0f0f0f0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0f);
  bits = (bits & 0x3333333333333333) << 2 | (bits >> 2 & 0x3333333333333333);
  bits = (bits & 0x5555555555555555) << 1 | (bits >> 1 & 0x5555555555555555);
#endif
  return static_cast<T>(bits >> (64 - 8 * sizeof(T)));
}

/// `condition ? a : b`, with both already evaluated.
template <class T>
KILN_DETAIL_INLINE constexpr T selp(bool condition, T a, T b) noexcept {
  return condition ? a : b;
}

} // namespace kiln
