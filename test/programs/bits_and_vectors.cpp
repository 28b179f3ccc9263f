// RUN: %kiln -O2 -Wall -Wextra -Werror %s %link -o %t && %run %t
// RUN: %gxx -fsyntax-only -Wall -Wextra -Werror -DONLY_HOST %s
#include <kiln/kiln.hpp>

#include "check.hpp"

static_assert(alignof(kiln::float4) == 16 && alignof(kiln::uchar4) == 4);
static_assert(alignof(kiln::float16x2) == 4 && alignof(kiln::float64x4) == 16);
static_assert(sizeof(kiln::int3) == 12 && alignof(kiln::int3) == 4);
static_assert(2 * kiln::int2{1, 2} - 1 == kiln::int2{1, 3});
static_assert(kiln::brev(std::uint16_t{0x1234}) == 0x2c48 && kiln::clz(std::int8_t{-1}) == 0);

/// The device library also works in host code.
float on_host(float* data) {
  kiln::stcs(data, 0, kiln::float16(2) * kiln::float16(3));
  kiln::print(*data, kiln::float2{1, 2}, __int128_t{1});
  return kiln::ldcs(kiln::view<float>(data, 1), -1);
}

#ifndef ONLY_HOST
template <class T>
[[kiln::kernel]] void count_bits(kiln::view<const T> values, kiln::view<kiln::long4> out) {
  const T value = values(kiln::grid());
  out(kiln::grid()) = {kiln::popc(value), kiln::clz(value), kiln::ffs(value),
                       static_cast<std::int64_t>(kiln::brev(value))};
}

template <class T>
void check_bits() {
  constexpr int width = 8 * sizeof(T);
  const std::vector<T> values = {0, 1, 44, T(-1), T(1ULL << (width - 1)), T(0x5a5a12345678abc0)};
  auto out = kiln::empty<kiln::long4>(values.size());
  kiln::launch(count_bits<T>, {1, values.size()}, kiln::in(values), out);
  const auto results = kiln::to_host(out);
  for (std::size_t i = 0; i < values.size(); ++i) {
    kiln::long4 expected = {0, width, 0, 0};
    for (int bit = 0; bit < width; ++bit)
      if (values[i] >> bit & 1)
        expected = {expected.x + 1, width - 1 - bit, expected.z ? expected.z : bit + 1,
                    expected.w | static_cast<std::int64_t>(T(1ULL << (width - 1 - bit)))};
    CHECK_EQ(results[i], expected);
  }
}

[[kiln::kernel]] void blend(kiln::view<kiln::bfloat16x4> v, kiln::bfloat16x4 by) {
  v(0) += v(0) * by / 2;
}

int main() {
  check_bits<std::uint8_t>();
  check_bits<std::int16_t>();
  check_bits<std::int32_t>();
  check_bits<std::uint64_t>();

  auto v = kiln::to_device<kiln::bfloat16x4>({{1, 2, 3, 4}});
  kiln::launch(blend, {1, 1}, v, kiln::bfloat16x4{2, 4, -2, 1});
  CHECK_EQ(kiln::to_host(v)[0], kiln::bfloat16x4{2, 6, 0, 6});
  float cell = 0;
  CHECK_EQ(on_host(&cell), 6.F);
}
#endif
