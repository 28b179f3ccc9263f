// Converts the bits of 8-bit floating formats. The portable code gives what `cvt` gives on the GPUs
// that have it, for NaNs too.
#pragma once

#include <kiln/detail/half_arithmetic.hpp>
#include <kiln/ptx.hpp>

namespace kiln::detail {

/// Each is the width of the format's fraction.
enum float8_format : int { e4m3 = 3, e5m2 = 2 };

inline constexpr std::uint8_t float8_nan = 0x7f;
inline constexpr int first_sm_with_float8 = 89;

constexpr int float8_bias(float8_format format) noexcept { return (1 << (6 - format)) - 1; }
/// The bits after these are the infinity of `e5m2`, and the NaN of `e4m3`.
constexpr std::uint8_t float8_max(float8_format format) noexcept {
  return format == e4m3 ? 0x7e : 0x7b;
}

/// Rounds a `float` or a `double`, given as its bits, to nearest even.
template <int Fraction, int Bias, class Bits>
constexpr std::uint8_t round_to_float8(float8_format format, Bits bits, bool saturates) noexcept {
  const Bits magnitude = bits << 1 >> 1;
  if (magnitude > Bits{2 * Bias + 1} << Fraction)
    return float8_nan;
  const Bits rounded = round_magnitude<Fraction, Bias>(magnitude, format, float8_bias(format));
  const Bits ceiling = float8_max(format) + (saturates ? 0U : 1U);
  const Bits body = rounded < ceiling ? rounded : ceiling;
  return static_cast<std::uint8_t>(body | (bits ^ magnitude) >> (8 * sizeof(Bits) - 8));
}

/// The GPU's instruction always saturates.
template <float8_format Format, bool Saturates>
KILN_DETAIL_INLINE std::uint8_t round_by_instruction(float value) noexcept {
  const std::uint16_t pair =
      Format == e4m3 ? ptx<"cvt.rn.satfinite.e4m3x2.f32 %0, %1, %1;", std::uint16_t>(value)
                     : ptx<"cvt.rn.satfinite.e5m2x2.f32 %0, %1, %1;", std::uint16_t>(value);
  // Half a step above the largest value is a tie, which goes to the even side.
  const bool overflows =
      Format == e4m3 ? __builtin_fabsf(value) > 464 : __builtin_fabsf(value) >= 61440;
  return static_cast<std::uint8_t>(pair + (overflows && !Saturates));
}

template <float8_format Format, bool Saturates>
constexpr std::uint8_t float8_from_double(double value) noexcept {
  return round_to_float8<52, 1023>(Format, __builtin_bit_cast(std::uint64_t, value), Saturates);
}

template <float8_format Format, bool Saturates>
KILN_DETAIL_INLINE constexpr std::uint8_t float8_from_float(float value) noexcept {
#if KILN_DETAIL_HAS_PLUGIN // Any other file would need libkiln for this.
  if (!__builtin_is_constant_evaluated() && target::sm() >= first_sm_with_float8)
    return round_by_instruction<Format, Saturates>(value);
#endif
  return round_to_float8<23, 127>(Format, __builtin_bit_cast(std::uint32_t, value), Saturates);
}

template <float8_format Format>
KILN_DETAIL_INLINE constexpr float float8_to_float(std::uint8_t bits) noexcept {
#if KILN_DETAIL_HAS_PLUGIN
  if (Format == e4m3 && !__builtin_is_constant_evaluated() &&
      target::sm() >= first_sm_with_float8) {
    const auto pair = ptx<"cvt.rn.f16x2.e4m3x2 %0, %1;", std::uint32_t>(std::uint16_t{bits});
    return __kiln_half_to_float(binary16, static_cast<std::uint16_t>(pair));
  }
#endif
  const int body = bits & 0x7f;
  if (body > (Format == e4m3 ? 0x7e : 0x7c))
    return __builtin_bit_cast(float, 0x7fffffffU);
  // As a `float16`, whose subnormal values no GPU flushes, the bits lack only the right bias.
  const auto half = static_cast<std::uint16_t>((bits & 0x80) << 8 | body << (10 - Format));
  return __kiln_half_to_float(binary16, half) * (1 << (half_bias(binary16) - float8_bias(Format)));
}

} // namespace kiln::detail
