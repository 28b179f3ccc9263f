// RUN: %kiln -O1 -Wall -Wextra -Werror %s %link -o %t && %run %t
// RUN: %kiln -O0 -fplugin-arg-kiln-arch=sm_75 %s %link -o %t.sm75 && %run %t.sm75
#include <kiln/kiln.hpp>

#include "check.hpp"

#include <vector>

using kiln::bfloat16;
using kiln::float16;

static_assert(sizeof(float16) == 2 && std::is_trivial_v<float16> && std::is_trivial_v<bfloat16>);
static_assert(std::is_same_v<decltype(float16() * float16()), float16>);
static_assert(std::is_same_v<decltype(float16() * 2), float>);
static_assert(std::is_same_v<decltype(bfloat16() + 2.0), double>);
static_assert(std::is_same_v<decltype(bfloat16() - float16()), float>);
static_assert(float16(1).bits() == 0x3c00 && bfloat16(-2.F).bits() == 0xc000);
static_assert(std::numeric_limits<float16>::max() == 65504 && float16(65519.99) == 65504);
static_assert(float16(65520) == std::numeric_limits<float16>::infinity());
static_assert(std::numeric_limits<bfloat16>::min() == std::numeric_limits<float>::min());
// Each of these is just past a tie, by less than a wider type would keep.
static_assert(float16(1 + 0x1p-11 + 0x1p-40) == 1 + 0x1p-10);
static_assert(float16(1 + 0x1p-11L + 0x1p-60L) == 1 + 0x1p-10);
static_assert(bfloat16((1LL << 62) + (1LL << 54) + 1) == 0x1.02p62);
static_assert(bfloat16(-(1LL << 62) - (1LL << 54) - 1) == -0x1.02p62);
static_assert(bfloat16((1U << 31) + (1U << 23) + 1) == 0x1.02p31 && bfloat16(0ULL) == 0);

constexpr int patterns = 1 << 16;
enum column { sum, difference, product, quotient, fused, root, from_float, from_double, columns };

template <class T>
T operand(kiln::index_t i, int which) {
  return T::from_bits(static_cast<std::uint16_t>(i * (which == 0 ? 1 : 40503 + 2 * which) + which));
}

/// The tie above pattern `i`, or a number next to it.
template <class T, class Wide>
Wide near_tie(kiln::index_t i) {
  const Wide low = operand<T>(i, 0);
  const Wide tie = low + (operand<T>(i + 1, 0) - low) / 2;
  return tie * (1 + std::numeric_limits<Wide>::epsilon() * static_cast<Wide>(i % 3 - 1));
}

template <class T>
[[kiln::kernel]] void compute(kiln::view<T, 2> results) {
  const kiln::index_t i = kiln::grid();
  const T a = operand<T>(i, 0), b = operand<T>(i, 1), c = operand<T>(i, 2);
  results(i, sum) = a + b;
  results(i, difference) = a - b;
  results(i, product) = a * b;
  results(i, quotient) = a / b;
  results(i, fused) = kiln::fma(a, b, c);
  results(i, root) = kiln::sqrt(a);
  results(i, from_float) = near_tie<T, float>(i);
  results(i, from_double) = near_tie<T, double>(i);
}

/// Whether no neighbour of `got` is nearer to `exact + rest`, and a tie went to the even one.
template <class T>
bool is_nearest(T got, long double exact, long double rest = 0) {
  if (exact != exact || kiln::isnan(got))
    return exact != exact && kiln::isnan(got);
  if (__builtin_signbit(exact))
    return got.bits() >> 15 && is_nearest(-got, -exact, -rest);
  const auto value = [](int bits) -> long double {
    const T number = T::from_bits(static_cast<std::uint16_t>(bits));
    return kiln::isinf(number) ? __builtin_ldexpl(1, std::numeric_limits<T>::max_exponent)
                               : float{number};
  };
  const int bits = got.bits();
  const auto is_within = [&](int side) {
    const long double tie = (value(bits) + value(bits + side)) / 2;
    const long double beyond = side * (exact == tie ? rest : exact - tie);
    return beyond < 0 || (beyond == 0 && bits % 2 == 0);
  };
  return bits < 0x8000 && (bits == 0 || is_within(-1)) && (kiln::isinf(got) || is_within(1));
}

template <class T>
void check_rounding() {
  auto results = kiln::empty<T>(patterns, int{columns});
  kiln::launch(compute<T>, {.grid = patterns / 256, .block = 256}, results);
  const std::vector<T> all = kiln::to_host(results);
  for (int i = 0; i < patterns; ++i) {
    const T* got = &all[i * columns];
    const long double a = operand<T>(i, 0), b = operand<T>(i, 1), c = operand<T>(i, 2);
    CHECK(is_nearest(got[sum], a + b) && is_nearest(got[difference], a - b));
    CHECK(is_nearest(got[product], a * b) && is_nearest(got[quotient], a / b));
    CHECK(is_nearest(got[fused], a * b + c, c - ((a * b + c) - a * b)));
    CHECK(is_nearest(got[root], __builtin_sqrtl(a)));
    CHECK(is_nearest(got[from_float], near_tie<T, float>(i)));
    CHECK(is_nearest(got[from_double], near_tie<T, double>(i)));
  }
}

[[kiln::kernel]] void mix(float16 a, bfloat16 b, float c, kiln::view<float> out) {
  [[kiln::shared]] static float16 slot;
  slot = a;
  slot += 1;
  slot *= a;
  out(0) = slot++;
  out(1) = -b + c;
  out(2) = kiln::fmax(kiln::floor(a), kiln::abs(-slot));
  out(3) = (a < b) + 2 * (a == 1.5) + 4 * kiln::isfinite(b);
  out(4) = kiln::exp2(b) * kiln::rsqrt(b);
}

int main() {
  check_rounding<float16>();
  check_rounding<bfloat16>();

  auto out = kiln::zeros<float>(5);
  kiln::launch(mix, kiln::over(1), 1.5, 4, float16(0.25), out);
  CHECK_EQ(kiln::to_host(out), std::vector{3.75F, -3.75F, 4.75F, 7.F, 8.F});
  CHECK_THROWS(kiln::launch(mix, kiln::over(1), 1e6, 4, 0, out), "argument 1", "float16");
  CHECK_THROWS(kiln::launch(mix, kiln::over(1), bfloat16(1), 257, 0, out), "257", "bfloat16");
}
