// `float16` and `bfloat16`. Two of one type give that type, correctly rounded; beside any other
// number, one acts as a `float`.
#pragma once

#include <kiln/detail/half_arithmetic.hpp>

#include <limits>
#include <type_traits>

namespace kiln {

struct float16;
struct bfloat16;
// Defined in <kiln/float8.hpp>.
struct float8_e4m3;
struct float8_e5m2;

namespace detail {

template <class T>
concept half = std::is_same_v<T, float16> || std::is_same_v<T, bfloat16>;

template <class T>
concept any_float8 = std::is_same_v<T, float8_e4m3> || std::is_same_v<T, float8_e5m2>;

/// A number of the language; the standard's traits know of 128 bits only with GNU extensions on.
template <class T>
concept builtin_number =
    std::is_arithmetic_v<T> || std::is_same_v<T, __int128_t> || std::is_same_v<T, __uint128_t>;

template <class T>
concept short_float = half<T> || any_float8<T>;

template <class T>
concept number = builtin_number<T> || short_float<T>;

template <class Self, half_format Format>
class basic_half {
public:
  static constexpr half_format format = Format;

  basic_half() = default;

  /// Rounds once, to nearest even.
  template <number T>
  KILN_DETAIL_INLINE constexpr basic_half(T value) noexcept : bits_(encode(value)) {}

  KILN_DETAIL_INLINE constexpr operator float() const noexcept {
    return __kiln_half_to_float(Format, bits_);
  }

  KILN_DETAIL_INLINE static constexpr Self from_bits(std::uint16_t bits) noexcept {
    Self result;
    result.bits_ = bits;
    return result;
  }
  KILN_DETAIL_INLINE constexpr std::uint16_t bits() const noexcept { return bits_; }

  KILN_DETAIL_INLINE constexpr Self operator+() const noexcept { return from_bits(bits_); }
  KILN_DETAIL_INLINE constexpr Self operator-() const noexcept { return from_bits(bits_ ^ 0x8000); }

private:
  template <class T>
  KILN_DETAIL_INLINE static constexpr std::uint16_t encode(T value) noexcept {
    if constexpr (std::is_same_v<T, long double>) {
      const auto rounded = static_cast<double>(value);
      return encode(round_to_odd(rounded, value - static_cast<T>(rounded)));
    } else if constexpr (sizeof(T) <= 2 || std::is_same_v<T, float> ||
                         (Format == binary16 && !std::is_floating_point_v<T> && sizeof(T) <= 8)) {
      // An integer that a `float` cannot hold is infinite as a `float16` anyway.
      return __kiln_half_from_float(Format, static_cast<float>(value));
    } else if constexpr (sizeof(T) == 4 || std::is_floating_point_v<T>) {
      return __kiln_half_from_double(Format, static_cast<double>(value));
    } else {
      return encode(integer_to_odd(value));
    }
  }

  std::uint16_t bits_;
};

} // namespace detail

/// IEEE 754's binary16: 11 significant bits, up to 65504.
struct float16 : detail::basic_half<float16, detail::binary16> {
  using basic_half::basic_half;
};

/// The upper half of a `float`: 8 significant bits, and the same range.
struct bfloat16 : detail::basic_half<bfloat16, detail::brain16> {
  using basic_half::basic_half;
};

#define KILN_DETAIL_HALF_OPERATOR(OPERATOR, NAME)                                                  \
  template <detail::half T>                                                                        \
  KILN_DETAIL_INLINE constexpr T operator OPERATOR(T a, T b) noexcept {                            \
    return T::from_bits(detail::__kiln_half_##NAME(T::format, a.bits(), b.bits()));                \
  }                                                                                                \
  template <detail::half T, detail::number Number>                                                 \
  KILN_DETAIL_INLINE constexpr T& operator OPERATOR## = (T & a, Number b) noexcept {               \
    return a = a OPERATOR b;                                                                       \
  }
KILN_DETAIL_HALF_OPERATOR(+, add)
KILN_DETAIL_HALF_OPERATOR(-, subtract)
KILN_DETAIL_HALF_OPERATOR(*, multiply)
KILN_DETAIL_HALF_OPERATOR(/, divide)
#undef KILN_DETAIL_HALF_OPERATOR

template <detail::half T>
KILN_DETAIL_INLINE constexpr T& operator++(T& value) noexcept {
  return value += T(1);
}
template <detail::half T>
KILN_DETAIL_INLINE constexpr T& operator--(T& value) noexcept {
  return value -= T(1);
}
template <detail::half T>
KILN_DETAIL_INLINE constexpr T operator++(T& value, int) noexcept {
  const T old = value;
  ++value;
  return old;
}
template <detail::half T>
KILN_DETAIL_INLINE constexpr T operator--(T& value, int) noexcept {
  const T old = value;
  --value;
  return old;
}

namespace detail {

template <class T>
struct half_limits : std::numeric_limits<float> {
  static constexpr bool is_iec559 = T::format == binary16;
  static constexpr int digits = T::format + 1;
  static constexpr int digits10 = is_iec559 ? 3 : 2;
  static constexpr int max_digits10 = digits10 + 2;
  static constexpr int min_exponent = 2 - half_bias(T::format);
  static constexpr int max_exponent = 1 + half_bias(T::format);
  static constexpr int min_exponent10 = is_iec559 ? -4 : -37;
  static constexpr int max_exponent10 = is_iec559 ? 4 : 38;

  static constexpr T min() noexcept { return T::from_bits(1 << T::format); }
  static constexpr T max() noexcept { return T::from_bits(half_infinity(T::format) - 1); }
  static constexpr T lowest() noexcept { return -max(); }
  static constexpr T epsilon() noexcept { return 1.0F / (1 << T::format); }
  static constexpr T round_error() noexcept { return 0.5F; }
  static constexpr T infinity() noexcept { return T::from_bits(half_infinity(T::format)); }
  static constexpr T quiet_NaN() noexcept { return T::from_bits(0x7fff); }
  static constexpr T signaling_NaN() noexcept { return T::from_bits(half_infinity(T::format) + 1); }
  static constexpr T denorm_min() noexcept { return T::from_bits(1); }
};

} // namespace detail
} // namespace kiln

template <>
struct std::numeric_limits<kiln::float16> : kiln::detail::half_limits<kiln::float16> {};
template <>
struct std::numeric_limits<kiln::bfloat16> : kiln::detail::half_limits<kiln::bfloat16> {};
