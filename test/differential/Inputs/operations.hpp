// What generated kernels are made of. Every operation is defined for all operands, and exact, so
// the device and the host must agree in every bit.
#pragma once

#include <kiln/kiln.hpp>

#include "check.hpp"

using i8 = std::int8_t;
using u8 = std::uint8_t;
using i16 = std::int16_t;
using u16 = std::uint16_t;
using i32 = std::int32_t;
using u32 = std::uint32_t;
using i64 = std::int64_t;
using u64 = std::uint64_t;
using i128 = __int128;
using u128 = unsigned __int128;
using f32 = float;
using f64 = double;

/// The unsigned type in which arithmetic on `T` wraps.
template <class T>
using wide = std::conditional_t<sizeof(T) <= 4, u32, std::conditional_t<sizeof(T) == 8, u64, u128>>;

template <class T>
constexpr bool is_real = std::is_floating_point_v<T>;

template <class T>
T add(T a, T b) {
  return T(wide<T>(a) + wide<T>(b));
}
template <class T>
T subtract(T a, T b) {
  return T(wide<T>(a) - wide<T>(b));
}
template <class T>
T multiply(T a, T b) {
  return T(wide<T>(a) * wide<T>(b));
}
template <class T>
T divide(T a, T b) {
  return b == 0 || b == T(-1) ? a : T(a / b);
}
template <class T>
T modulo(T a, T b) {
  return b == 0 || b == T(-1) ? a : T(a % b);
}
template <class T>
T shift_left(T a, T b) {
  return T(wide<T>(a) << (u32(b) % (8 * sizeof(T))));
}
template <class T>
T shift_right(T a, T b) {
  return T(a >> (u32(b) % (8 * sizeof(T))));
}
template <class T>
T rotate(T a, T b) {
  return T(shift_left(a, b) | T(wide<T>(a) >> (-u32(b) % (8 * sizeof(T)))));
}
template <class T>
T smaller(T a, T b) {
  return b < a ? b : a;
}
template <class T>
T larger(T a, T b) {
  return a < b ? b : a;
}

/// A floating value that the integer cannot hold gives zero.
template <class To, class From>
To convert(From value) {
  if constexpr (is_real<From> && !is_real<To>) {
    constexpr From limit = From(u128{1} << (8 * sizeof(To) - 1));
    return value > (To(-1) < 0 ? -limit : 0) && value < limit ? To(value) : To{0};
  } else {
    return To(value);
  }
}

/// Folds `value` into a checksum. All NaNs count as one, since their bits are not specified.
template <class T>
void mix(u64& sum, T value) {
  u64 bits = 0;
  if constexpr (is_real<T>)
    bits = value == value ? __builtin_bit_cast(wide<T>, value) : 1;
  else
    bits = u64(value) ^ u64(u128(value) >> 64);
  sum = (sum ^ bits) * 0x9e3779b97f4a7c15 + (sum >> 29);
}

/// A different value of each type for each thread, small ones and large.
template <class T>
T input(u64 thread, u64 salt) {
  u64 bits = salt;
  mix(bits, thread);
  mix(bits, salt);
  return convert<T>(i64(bits) >> (bits >> 20) % 64) / T(is_real<T> ? 7 : 1);
}

template <auto Case, class Argument>
[[kiln::kernel]] void run_case(Argument argument, kiln::view<u64> out) {
  out(kiln::grid()) = Case(u64(kiln::grid()), argument);
}

template <auto Case, class Argument>
void compare(int seed, const Argument& argument) {
  constexpr int threads = 128;
  auto out = kiln::zeros<u64>(threads);
  kiln::launch(run_case<Case, Argument>, {.grid = 2, .block = threads / 2}, argument, out);
  const std::vector<u64> results = kiln::to_host(out);
  int wrong = 0;
  for (int thread = 0; thread < threads; ++thread)
    wrong += results[thread] != Case(thread, argument);
  if (wrong != 0)
    std::fprintf(stderr, "seed %d differs\n", seed);
  CHECK_EQ(wrong, 0);
}
