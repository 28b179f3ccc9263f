// Uniform and normal numbers. Unlike those of <random>, they keep no state, take a fixed number of
// the generator's outputs, and do not depend on the standard library's version.
#pragma once

#include <kiln/math.hpp>

#include <cstdint>
#include <type_traits>

namespace kiln {

namespace detail {

template <class Generator>
concept full_range_generator =
    Generator::min() == 0 && (Generator::max() == UINT32_MAX || Generator::max() == UINT64_MAX);

/// The random bits behind a uniform `T`.
template <class T, class Generator>
inline constexpr int uniform_bits =
    std::is_same_v<T, float> && Generator::max() == UINT32_MAX ? 32 : 53;

/// The smallest uniform `T` above zero.
template <class T, class Generator>
inline constexpr T uniform_step = uniform_bits<T, Generator> == 32 ? T{0x1p-32} : T{0x1p-53};

template <class T, class Generator>
constexpr auto draw_bits(Generator& generator) {
  if constexpr (uniform_bits<T, Generator> == 32) {
    return static_cast<std::uint32_t>(generator());
  } else {
    std::uint64_t bits = generator();
    if constexpr (Generator::max() == UINT32_MAX)
      bits = bits << 32 | generator();
    return static_cast<std::int64_t>(bits >> 11);
  }
}

/// cos(2 pi turn) for `turn` in [0, 1], as the Taylor series of a sine within a quarter turn of
/// zero. The library's cosine takes any angle, and for that needs a stack frame on a GPU.
template <class T>
T cos_of_turn(T turn) noexcept {
  const T angle = (kiln::fabs(turn - T{0.5}) - T{0.25}) * static_cast<T>(6.283185307179586);
  T series = 1;
  for (int power = std::is_same_v<T, float> ? 13 : 21; power > 1; power -= 2)
    series = 1 - series * (angle * angle * (T{1} / static_cast<T>(power * (power - 1))));
  return angle * series;
}

} // namespace detail

/// A number in [0, 1).
template <class T, class Generator>
constexpr T uniform(Generator& generator) {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>,
                "kiln::uniform and kiln::normal give a float or a double");
  static_assert(detail::full_range_generator<Generator>,
                "kiln::uniform and kiln::normal need a generator of 32 or 64 random bits");
  const T value =
      static_cast<T>(detail::draw_bits<T>(generator)) * detail::uniform_step<T, Generator>;
  if constexpr (std::is_same_v<T, float>) {
    // Rounding, as numba does, can reach 1.
    constexpr float below_one = 1 - 0x1p-24F;
    return value < below_one ? value : below_one;
  } else {
    return value;
  }
}

/// A finite number with mean 0 and standard deviation 1, from two uniforms by Box and Muller's
/// transform.
template <class T, class Generator>
T normal(Generator& generator) {
  constexpr T step = detail::uniform_step<T, Generator>;
  const T tail = kiln::uniform<T>(generator);
  const T turn = kiln::uniform<T>(generator);
  return kiln::sqrt(-2 * kiln::log(tail > step ? tail : step)) * detail::cos_of_turn(turn);
}

} // namespace kiln
