// A number's bytes as digits, whose order is that of `kiln::ascending` or `descending`.
#pragma once

#include <kiln/atomic.hpp>
#include <kiln/half.hpp>

namespace kiln::detail::algorithm {

inline constexpr int digit_values = 256;

template <class T>
concept radix_key = (builtin_number<T> && !std::is_same_v<T, long double>) || half<T>;

template <radix_key Key, bool IsDescending>
struct digits_of {
  using bits = std::conditional_t<sizeof(Key) == 16, __uint128_t, bits_of<Key>>;
  /// Even, so that the last one writes to the caller's range.
  static constexpr int passes = sizeof(Key) == 1 ? 2 : sizeof(Key);

  /// Unsigned numbers in the order of the keys. Equal keys give the same.
  KILN_DETAIL_INLINE static bits ordered(bits key) noexcept {
    bits result = key ^ (is_signed ? sign : 0);
    if constexpr (is_floating) {
      const bits magnitude = key & (sign - 1);
      result = magnitude > infinity()
                   ? all
                   : static_cast<bits>((key & sign) != 0 ? infinity() - magnitude
                                                         : infinity() + magnitude);
    }
    return IsDescending ? static_cast<bits>(~result) : result;
  }

  KILN_DETAIL_INLINE static int digit(bits key, int pass) noexcept {
    return static_cast<int>(ordered(key) >> (8 * pass)) & (digit_values - 1);
  }

  /// A key that has the highest value in every digit.
  KILN_DETAIL_INLINE static bits last() noexcept {
    if constexpr (is_floating)
      return IsDescending ? sign | infinity() : all;
    else
      return (IsDescending ? 0 : all) ^ (is_signed ? sign : 0);
  }

private:
  static constexpr bool is_floating = std::is_floating_point_v<Key> || half<Key>;
  static constexpr bool is_signed =
      is_floating || std::is_signed_v<Key> || std::is_same_v<Key, __int128_t>;
  static constexpr bits all = static_cast<bits>(~bits{0}), sign = all ^ all >> 1;

  KILN_DETAIL_INLINE static constexpr bits infinity() noexcept {
    return __builtin_bit_cast(bits, std::numeric_limits<Key>::infinity());
  }
};

} // namespace kiln::detail::algorithm
