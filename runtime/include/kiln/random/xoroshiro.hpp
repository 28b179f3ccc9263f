// xoroshiro128+ by Blackman and Vigna, with the constants and the streams that numba uses.
#pragma once

#include <kiln/detail/config.hpp>

#include <cstdint>

namespace kiln {

namespace detail {

/// A vector over GF(2): a state of the generator, or a polynomial whose bit k goes with x^k.
struct bits128 {
  std::uint64_t low;
  std::uint64_t high;
};

/// `polynomial(map)` applied to `vector`, for a linear `map`.
template <class Map>
constexpr bits128 evaluate_at(bits128 polynomial, Map map, bits128 vector) noexcept {
  bits128 sum{0, 0};
  for (int half = 0; half < 2; ++half) {
    std::uint64_t terms = half == 0 ? polynomial.low : polynomial.high;
    for (int k = 0; k < 64; ++k, terms >>= 1, vector = map(vector))
      if (terms & 1)
        sum = {sum.low ^ vector.low, sum.high ^ vector.high};
  }
  return sum;
}

struct xoroshiro_step {
  constexpr bits128 operator()(bits128 state) const noexcept {
    const std::uint64_t mixed = state.low ^ state.high;
    return {(state.low << 55 | state.low >> 9) ^ mixed ^ (mixed << 14), mixed << 36 | mixed >> 28};
  }
};

/// Any number of steps, for the cost of 128. A step is a linear map, and so a root of its
/// characteristic polynomial: n steps are x^n modulo that polynomial, evaluated at the step.
struct xoroshiro_leap {
  bits128 polynomial;

  static constexpr xoroshiro_leap one_step() noexcept { return {{2, 0}}; }
  /// 2^64 steps.
  static constexpr xoroshiro_leap one_jump() noexcept {
    return {{0xbeac0467eba5facb, 0xd86b048b86aa9922}};
  }

  constexpr xoroshiro_leap doubled() const noexcept {
    const auto times_x = [](bits128 p) -> bits128 {
      constexpr bits128 x_to_128{0x5fd66762f0e1c001, 0x00653ced7f29f88a};
      const std::uint64_t carry = 0 - (p.high >> 63);
      return {(p.low << 1) ^ (x_to_128.low & carry),
              (p.high << 1 | p.low >> 63) ^ (x_to_128.high & carry)};
    };
    return {evaluate_at(polynomial, times_x, polynomial)};
  }

  template <class State>
  constexpr void advance(State& state) const noexcept {
    const bits128 after = evaluate_at(polynomial, xoroshiro_step{}, {state.s0, state.s1});
    state.s0 = after.low;
    state.s1 = after.high;
  }

  template <class State>
  constexpr void advance(State& state, std::uint64_t times) const noexcept {
    for (xoroshiro_leap leap = *this; times != 0; times >>= 1) {
      if (times & 1)
        leap.advance(state);
      if (times > 1)
        leap = leap.doubled();
    }
  }
};

} // namespace detail

/// A uniform random bit generator with a period of 2^128 - 1, laid out as numba's state record.
struct xoroshiro128p {
  using result_type = std::uint64_t;

  std::uint64_t s0;
  std::uint64_t s1;

  constexpr xoroshiro128p() noexcept : xoroshiro128p(0) {}

  /// Subsequence i starts i jumps into the sequence of `seed`.
  constexpr explicit xoroshiro128p(std::uint64_t seed, std::uint64_t subsequence = 0) noexcept
      : s0(split_mix(seed)), s1(s0) {
    // One seed mixes to zero, a state that yields only zeros. No other seed gives unequal words.
    if (s0 == 0)
      s0 = golden_ratio;
    jump(subsequence);
  }

  static constexpr result_type min() noexcept { return 0; }
  static constexpr result_type max() noexcept { return UINT64_MAX; }

  constexpr result_type operator()() noexcept {
    const result_type result = s0 + s1;
    const detail::bits128 next = detail::xoroshiro_step{}({s0, s1});
    s0 = next.low;
    s1 = next.high;
    return result;
  }

  /// Skips `count` outputs, in time logarithmic in `count`.
  constexpr void discard(std::uint64_t count) noexcept {
    detail::xoroshiro_leap::one_step().advance(*this, count);
  }
  /// Skips `count` times 2^64 outputs, in time logarithmic in `count`.
  constexpr void jump(std::uint64_t count = 1) noexcept {
    detail::xoroshiro_leap::one_jump().advance(*this, count);
  }

  friend constexpr bool operator==(const xoroshiro128p&, const xoroshiro128p&) = default;

private:
  static constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;

  static constexpr std::uint64_t split_mix(std::uint64_t seed) noexcept {
    std::uint64_t z = seed + golden_ratio;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }
};

} // namespace kiln
