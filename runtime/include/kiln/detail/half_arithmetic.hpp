// Arithmetic on the bits of 16-bit floating formats, in portable C++. The host and the CPU back end
// run this code; for the GPU, the plugin replaces the `__kiln_half_` functions by instructions.
#pragma once

#include <kiln/detail/config.hpp>

#include <cstdint>

namespace kiln::detail {

/// Each is the width of the format's fraction.
enum half_format : int { binary16 = 10, brain16 = 7 };

constexpr int half_bias(half_format format) noexcept { return (1 << (14 - format)) - 1; }
constexpr std::uint16_t half_infinity(half_format format) noexcept {
  return static_cast<std::uint16_t>(0x7fff >> format << format);
}

/// Rounds the bits of a positive `float` or `double` to nearest even, in a format that has
/// `fraction` bits and `bias` but no largest exponent.
template <int Fraction, int Bias, class Bits>
constexpr Bits round_magnitude(Bits magnitude, int fraction, int bias) noexcept {
  const int stored = magnitude >> Fraction ? static_cast<int>(magnitude >> Fraction) : 1;
  const Bits significand = magnitude - (static_cast<Bits>(stored - 1) << Fraction);
  const int exponent = stored - Bias + bias;
  const int wanted_shift = Fraction - fraction + (exponent < 1 ? 1 - exponent : 0);
  const int shift = wanted_shift < Fraction + 2 ? wanted_shift : Fraction + 2;
  // A carry out of the significand raises the exponent, as it should.
  return (static_cast<Bits>(exponent < 1 ? 0 : exponent - 1) << fraction) +
         ((significand + (Bits{1} << (shift - 1)) - 1 + (significand >> shift & 1)) >> shift);
}

/// Rounds a `float` or a `double`, given as its bits, to nearest even.
template <int Fraction, int Bias, class Bits>
constexpr std::uint16_t round_to_half(half_format format, Bits bits) noexcept {
  const Bits magnitude = bits << 1 >> 1;
  Bits body = half_infinity(format);
  if (magnitude > Bits{2 * Bias + 1} << Fraction) {
    body = 0x7fff;
  } else {
    const Bits rounded = round_magnitude<Fraction, Bias>(magnitude, format, half_bias(format));
    body = rounded < body ? rounded : body;
  }
  return static_cast<std::uint16_t>(body | (bits ^ magnitude) >> (8 * sizeof(Bits) - 16));
}

/// Makes the last bit of an inexact `rounded` odd, so that rounding it again is as good as having
/// rounded once. `error` has the sign of what was lost.
template <class Error>
constexpr double round_to_odd(double rounded, Error error) noexcept {
  const auto bits = __builtin_bit_cast(std::uint64_t, rounded);
  if (!(error < 0 || error > 0))
    return rounded;
  return __builtin_bit_cast(double, ((error < 0) == (bits >> 63 != 0) ? bits : bits - 1) | 1);
}

/// An integer of any width, with enough left of it to be rounded correctly.
template <class Integer>
constexpr double integer_to_odd(Integer value) noexcept {
  constexpr Integer limit = Integer{1} << 52;
  double scale = 1;
  for (; value >= limit || (value < 1 && value + limit < 1); scale *= 4096)
    value = value >> 12 | Integer{(value & 4095) != 0};
  return static_cast<double>(static_cast<std::int64_t>(value)) * scale;
}

extern "C" {

constexpr float __kiln_half_to_float(half_format format, std::uint16_t bits) noexcept {
  if (format == brain16)
    return __builtin_bit_cast(float, std::uint32_t{bits} << 16);
  const std::uint32_t body = bits & 0x7fffU;
  const std::uint32_t magnitude =
      body < 0x400 ? __builtin_bit_cast(std::uint32_t, static_cast<float>(body) * 0x1p-24F)
                   : (body << 13) + ((body >= 0x7c00 ? 224U : 112U) << 23);
  return __builtin_bit_cast(float, magnitude | (bits & 0x8000U) << 16);
}

constexpr std::uint16_t __kiln_half_from_float(half_format format, float value) noexcept {
  return round_to_half<23, 127>(format, __builtin_bit_cast(std::uint32_t, value));
}

constexpr std::uint16_t __kiln_half_from_double(half_format format, double value) noexcept {
  return round_to_half<52, 1023>(format, __builtin_bit_cast(std::uint64_t, value));
}

// A `float` has over twice the digits, so rounding to it first changes nothing.
#define KILN_DETAIL_HALF_OPERATION(NAME, OPERATOR)                                                 \
  constexpr std::uint16_t __kiln_half_##NAME(half_format format, std::uint16_t a,                  \
                                             std::uint16_t b) noexcept {                           \
    return __kiln_half_from_float(format, __kiln_half_to_float(format, a)                          \
                                              OPERATOR __kiln_half_to_float(format, b));           \
  }
KILN_DETAIL_HALF_OPERATION(add, +)
KILN_DETAIL_HALF_OPERATION(subtract, -)
KILN_DETAIL_HALF_OPERATION(multiply, *)
KILN_DETAIL_HALF_OPERATION(divide, /)
#undef KILN_DETAIL_HALF_OPERATION

constexpr std::uint16_t __kiln_half_fma(half_format format, std::uint16_t a, std::uint16_t b,
                                        std::uint16_t c) noexcept {
  const double product = static_cast<double>(__kiln_half_to_float(format, a)) *
                         static_cast<double>(__kiln_half_to_float(format, b));
  const auto addend = static_cast<double>(__kiln_half_to_float(format, c));
  const double sum = product + addend;
  // The product is exact, and may be a tie that an addend too small for the sum has to break.
  return __kiln_half_from_double(format, round_to_odd(sum, addend - (sum - product)));
}
}

} // namespace kiln::detail
