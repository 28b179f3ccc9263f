// Every value, every tie and its neighbours, against a search for the nearest value.
// RUN: %kiln -O2 -Wall -Wextra -Wconversion -Wno-sign-conversion -Werror \
// RUN:   -fplugin-arg-kiln-arch=sm_75,sm_89 %s %link -o %t && %run %t
// RUN: %kiln -O0 %s %link -fplugin-arg-kiln-arch=sm_75 -o %t.sm75 && %run %t.sm75
#include <kiln/detail/accumulator.hpp>
#include <kiln/float8.hpp>
#include <kiln/kiln.hpp>

#include "check.hpp"

#include <vector>

using kiln::float8_e4m3;
using kiln::float8_e5m2;
using e4m3_limits = std::numeric_limits<float8_e4m3>;
using e5m2_limits = std::numeric_limits<float8_e5m2>;

static_assert(sizeof(float8_e4m3) == 1 && std::is_trivial_v<float8_e4m3>);
static_assert(sizeof(float8_e5m2) == 1 && std::is_trivial_v<float8_e5m2>);
static_assert(!std::is_convertible_v<float, float8_e4m3> &&
              !std::is_convertible_v<float8_e4m3, float8_e5m2>);
static_assert(std::is_same_v<decltype(float8_e4m3() * float8_e4m3()), float>);
static_assert(std::is_same_v<decltype(float8_e5m2() + kiln::float16()), float>);
static_assert(kiln::float16(float8_e4m3(1.5)) == 1.5 && float8_e5m2(float8_e4m3(1.125)) == 1);
static_assert(e4m3_limits::max() == 448 && e4m3_limits::min() == 0x1p-6 &&
              e4m3_limits::denorm_min() == 0x1p-9 && e4m3_limits::epsilon() == 0.125 &&
              e4m3_limits::lowest() == -448 && !e4m3_limits::has_infinity);
static_assert(e5m2_limits::max() == 57344 && e5m2_limits::min() == 0x1p-14 &&
              e5m2_limits::denorm_min() == 0x1p-16 && e5m2_limits::epsilon() == 0.25 &&
              e5m2_limits::infinity() == std::numeric_limits<float>::infinity());
static_assert(float8_e4m3(1 + 0x1p-4L + 0x1p-60L) == 1.125 &&
              float8_e5m2(-1e400L) == -e5m2_limits::infinity());
static_assert(float8_e5m2::saturated(~__uint128_t{0}) == 57344 &&
              float8_e4m3(__int128_t{-19}) == -20);

static_assert(std::is_same_v<kiln::detail::accumulator_of<float8_e4m3, int>, float>);

/// The magnitude with these bits, by the formats' definition.
template <class T>
double magnitude(int bits) {
  constexpr int fraction = std::numeric_limits<T>::digits - 1;
  const int exponent = bits >> fraction;
  return __builtin_ldexp(bits % (1 << fraction) + (exponent ? 1 << fraction : 0),
                         (exponent ? exponent : 1) - (fraction == 3 ? 7 : 15) - fraction);
}

/// The bits after the largest finite value are an infinity's or a NaN's.
template <class T>
int nearest(double value, bool saturates) {
  if (value != value)
    return 0x7f;
  int bits = 0;
  for (; bits < std::numeric_limits<T>::max().bits() + (saturates ? 0 : 1); ++bits) {
    const double tie = (magnitude<T>(bits) + magnitude<T>(bits + 1)) / 2;
    if (__builtin_fabs(value) < tie || (__builtin_fabs(value) == tie && bits % 2 == 0))
      break;
  }
  return bits | (__builtin_signbit(value) ? 0x80 : 0);
}

template <class T>
[[kiln::kernel]] void widen(kiln::view<const T> from, kiln::view<float> to) {
  to(kiln::grid()) = from(kiln::grid());
}

template <class From, class To>
[[kiln::kernel]] void narrow(kiln::view<const From> from, kiln::view<To> plain,
                             kiln::view<To> saturated) {
  if (const kiln::index_t i = kiln::grid(); i < from.size()) {
    plain(i) = To(from(i));
    saturated(i) = To::saturated(from(i));
  }
}

template <class T>
void check_widening() {
  std::vector<T> all(256);
  for (int bits = 0; bits < 256; ++bits)
    all[bits] = T::from_bits(static_cast<std::uint8_t>(bits));
  std::vector<float> wide(256);
  kiln::launch(widen<T>, {1, 256}, kiln::in(all), kiln::out(wide));
  for (int bits = 0; bits < 256; ++bits) {
    const int body = bits & 0x7f;
    const bool is_infinite = std::numeric_limits<T>::has_infinity && body == 0x7c;
    const float size = is_infinite ? __builtin_inff() : static_cast<float>(magnitude<T>(body));
    const bool is_nan = !is_infinite && body > std::numeric_limits<T>::max().bits();
    const int expected = is_nan ? 0x7fffffff : __builtin_bit_cast(int, bits >> 7 ? -size : size);
    CHECK_EQ(__builtin_bit_cast(int, wide[bits]), expected);
    CHECK_EQ(__builtin_bit_cast(int, float{all[bits]}), expected);
  }
}

template <class T, class From>
void check_narrowing(const std::vector<From>& values) {
  std::vector<T> plain(values.size()), saturated(values.size());
  kiln::launch(narrow<From, T>, kiln::over(values.size()), kiln::in(values), kiln::out(plain),
               kiln::out(saturated));
  for (std::size_t i = 0; i < values.size(); ++i) {
    CHECK_EQ(plain[i].bits(), nearest<T>(static_cast<double>(values[i]), false));
    CHECK_EQ(saturated[i].bits(), nearest<T>(static_cast<double>(values[i]), true));
    CHECK_EQ(T(values[i]).bits(), plain[i].bits());
    CHECK_EQ(T::saturated(values[i]).bits(), saturated[i].bits());
  }
}

template <class T, class Wide>
std::vector<Wide> edges() {
  using limits = std::numeric_limits<Wide>;
  std::vector<Wide> values;
  const auto add = [&](Wide value) { values.insert(values.end(), {value, -value}); };
  for (const Wide special : {limits::denorm_min(), limits::min(), limits::max(), limits::infinity(),
                             limits::quiet_NaN(), limits::signaling_NaN()})
    add(special);
  for (int bits = 0; bits < 128; ++bits)
    for (const double centre :
         {magnitude<T>(bits), (magnitude<T>(bits) + magnitude<T>(bits + 1)) / 2})
      for (const Wide scale : {1 - limits::epsilon() / 2, Wide{1}, 1 + limits::epsilon()})
        add(static_cast<Wide>(centre) * scale);
  return values;
}

template <class Half>
std::vector<Half> all_halves() {
  std::vector<Half> values(1 << 16);
  for (int bits = 0; bits < 1 << 16; ++bits)
    values[bits] = Half::from_bits(static_cast<std::uint16_t>(bits));
  return values;
}

template <class T>
void check_conversions() {
  check_widening<T>();
  check_narrowing<T>(edges<T, float>());
  check_narrowing<T>(edges<T, double>());
  check_narrowing<T>(
      all_halves<
          std::conditional_t<std::is_same_v<T, float8_e4m3>, kiln::float16, kiln::bfloat16>>());
  std::vector<std::int64_t> integers = {INT64_MIN, INT64_MAX, 53247, 53248, 53249, 1 << 30};
  for (int i = -500; i <= 500; ++i)
    integers.push_back(i);
  check_narrowing<T>(integers);
}

[[kiln::kernel]] void pass(float8_e4m3 a, float8_e5m2 b, float c, kiln::view<float> out) {
  [[kiln::shared]] static float8_e4m3 slot;
  slot = -a;
  out(0) = kiln::shfl_sync(1, slot, 0) * c;
  out(1) = b;
}

[[kiln::kernel]] void pick(kiln::view<float> out, float8_e4m3 x) { out(0) = 100 + x; }
[[kiln::kernel]] void pick(kiln::view<float> out, kiln::float16 x) { out(0) = 200 + x; }
[[kiln::kernel]] void pick(kiln::view<float> out, kiln::bfloat16 x) { out(0) = 300 + x; }

void check_arguments() {
  auto out = kiln::zeros<float>(2);
  const auto run = [&](auto a, auto b) {
    kiln::launch(pass, {1, 1}, a, b, float8_e5m2(2), out);
    return kiln::to_host(out);
  };
  CHECK_EQ(run(464.0, 3), std::vector{-896.F, 3.F});
  CHECK_EQ(run(float8_e5m2(6), __builtin_inf()), std::vector{-12.F, __builtin_inff()});
  CHECK_THROWS(run(465.0, 0), "argument 1", "465 is out of range for float8_e4m3fn");
  CHECK_THROWS(run(__builtin_inf(), 0), "inf is out of range for float8_e4m3fn");
  CHECK_THROWS(run(0.0, 61440.0), "argument 2", "out of range for float8_e5m2");
  CHECK_THROWS(run(0.0, 9), "9 has no exact value in float8_e5m2");

  kiln::launch("pick", {1, 1}, out, float8_e4m3(1));
  CHECK_EQ(kiln::to_host(out)[0], 101.F);
  kiln::launch("pick", {1, 1}, out, float8_e5m2(2));
  CHECK_EQ(kiln::to_host(out)[0], 202.F);
}

int main() {
  check_conversions<float8_e4m3>();
  check_conversions<float8_e5m2>();
  check_arguments();
  CHECK_EQ(kiln::type_of<kiln::view<const float8_e4m3>>().spelling(), "const float8_e4m3fn[:]");
  CHECK(kiln::type_of<float8_e5m2>() == kiln::type::from_dtype("float8_e5m2"));
  CHECK(kiln::type_of<float8_e5m2>().kind() == kiln::type_kind::floating);
}
