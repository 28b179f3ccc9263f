// The two 8-bit floating formats of the Open Compute Project. They store numbers: arithmetic on
// them is that of `float`, and the way back is explicit.
#pragma once

#include <kiln/detail/float8_conversions.hpp>
#include <kiln/half.hpp>

namespace kiln {
namespace detail {

template <class Self, float8_format Format>
class basic_float8 {
public:
  static constexpr float8_format format = Format;

  basic_float8() = default;

  /// Rounds once, to nearest even. What is too large becomes infinite, or NaN if the format has no
  /// infinity, as in NumPy's `ml_dtypes`.
  template <number T>
  KILN_DETAIL_INLINE constexpr explicit basic_float8(T value) noexcept
      : bits_(encode<false>(value)) {}

  /// The same, but what is too large, infinity included, becomes the largest finite value of its
  /// sign, as in CUDA.
  template <number T>
  KILN_DETAIL_INLINE static constexpr Self saturated(T value) noexcept {
    return from_bits(encode<true>(value));
  }

  /// Exact.
  KILN_DETAIL_INLINE constexpr operator float() const noexcept {
    return float8_to_float<Format>(bits_);
  }

  KILN_DETAIL_INLINE static constexpr Self from_bits(std::uint8_t bits) noexcept {
    Self result;
    result.bits_ = bits;
    return result;
  }
  KILN_DETAIL_INLINE constexpr std::uint8_t bits() const noexcept { return bits_; }

  KILN_DETAIL_INLINE constexpr Self operator+() const noexcept { return from_bits(bits_); }
  KILN_DETAIL_INLINE constexpr Self operator-() const noexcept {
    return from_bits(static_cast<std::uint8_t>(bits_ ^ 0x80));
  }

private:
  template <bool Saturates, class T>
  KILN_DETAIL_INLINE static constexpr std::uint8_t encode(T value) noexcept {
    if constexpr (std::is_same_v<T, long double>) {
      const auto rounded = static_cast<double>(value);
      return encode<Saturates>(round_to_odd(rounded, value - static_cast<T>(rounded)));
    } else if constexpr (std::is_floating_point_v<T> && sizeof(T) > sizeof(float)) {
      return float8_from_double<Format, Saturates>(static_cast<double>(value));
    } else if constexpr (sizeof(T) > sizeof(std::int64_t)) {
      return encode<Saturates>(integer_to_odd(value));
    } else {
      // An integer that a `float` cannot hold is too large anyway.
      return float8_from_float<Format, Saturates>(static_cast<float>(value));
    }
  }

  std::uint8_t bits_;
};

} // namespace detail

/// 4 significant bits, up to 448, and no infinity: `float8_e4m3fn` in Python and in Kiln's
/// messages.
struct float8_e4m3 : detail::basic_float8<float8_e4m3, detail::e4m3> {
  using basic_float8::basic_float8;
};

/// The upper half of a `float16`: 3 significant bits, up to 57344.
struct float8_e5m2 : detail::basic_float8<float8_e5m2, detail::e5m2> {
  using basic_float8::basic_float8;
};

namespace detail {

template <class T>
struct float8_limits : std::numeric_limits<float> {
  static constexpr bool is_iec559 = false;
  static constexpr bool has_infinity = T::format == e5m2;
  static constexpr bool has_signaling_NaN = has_infinity;
  static constexpr int digits = T::format + 1;
  static constexpr int digits10 = 0;
  static constexpr int max_digits10 = T::format == e5m2 ? 2 : 3;
  static constexpr int min_exponent = 2 - float8_bias(T::format);
  static constexpr int max_exponent = T::format == e5m2 ? 16 : 9;
  static constexpr int min_exponent10 = T::format == e5m2 ? -4 : -1;
  static constexpr int max_exponent10 = T::format == e5m2 ? 4 : 2;

  static constexpr T min() noexcept { return T::from_bits(1 << T::format); }
  static constexpr T max() noexcept { return T::from_bits(float8_max(T::format)); }
  static constexpr T lowest() noexcept { return -max(); }
  static constexpr T epsilon() noexcept { return T(1.0F / (1 << T::format)); }
  static constexpr T round_error() noexcept { return T(0.5F); }
  static constexpr T infinity() noexcept { return T::from_bits(has_infinity ? 0x7c : 0); }
  static constexpr T quiet_NaN() noexcept { return T::from_bits(float8_nan); }
  static constexpr T signaling_NaN() noexcept { return T::from_bits(has_signaling_NaN ? 0x7d : 0); }
  static constexpr T denorm_min() noexcept { return T::from_bits(1); }
};

} // namespace detail
} // namespace kiln

template <>
struct std::numeric_limits<kiln::float8_e4m3> : kiln::detail::float8_limits<kiln::float8_e4m3> {};
template <>
struct std::numeric_limits<kiln::float8_e5m2> : kiln::detail::float8_limits<kiln::float8_e5m2> {};
