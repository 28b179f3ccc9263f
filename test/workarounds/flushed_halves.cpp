// Fast maths flushes subnormal floats, but not subnormal halves.
// RUN: %sm_90 %s %link -o %t && %run %t
// RUN: %sm_75 %s %link -o %t.75 && %run_device %t.75
// RUN: %sm_90 %without=flushed-halves %s %link -o %t.without && not %run_device %t.without
// RUN: %ptx %s | FileCheck %s --implicit-check-not='ftz{{[.a-zA-Z0-9]*}}.f16'
// CHECK: mul.{{(rn.)?}}f16
#include "Inputs/as_on_host.hpp"

#include <algorithm>

using kiln::float16;
using pair = kiln::vec<float16, 2>;

constexpr int count = 13;

void compute(float16* out, float16 a, float16 b) {
  const pair both = pair{a, b} * pair{b, b} + pair{b, a};
  const float16 results[count] = {a + b,
                                  a - b,
                                  a * b,
                                  -a,
                                  kiln::fabs(a),
                                  kiln::fma(a, b, a),
                                  std::max(a, float16(-1.f)),
                                  std::min(a, float16(1.f)),
                                  kiln::fmax(a, b),
                                  float16(a > float16(0.f) ? 1.f : 2.f),
                                  float16(static_cast<float>(a) * 4),
                                  both.x,
                                  both.y};
  std::ranges::copy(results, out);
}

[[kiln::kernel, kiln::fastmath]] void fast(float16* out, float16 a, float16 b) {
  compute(out, a, b);
}

int main() {
  const auto bits = [](const std::vector<float16>& halves) {
    std::vector<int> all;
    std::ranges::transform(halves, std::back_inserter(all), &float16::bits);
    return all;
  };
  auto out = kiln::zeros<float16>(count);
  const float16 tiny(0x1p-20f);
  for (const auto& [a, b] : {std::pair(tiny, float16(2.f)), {-tiny, float16(0x1p-22f)}}) {
    std::vector<float16> expected(count);
    compute(expected.data(), a, b);
    kiln::launch(fast, {}, out.data(), a, b);
    CHECK_EQ(bits(kiln::to_host(out)), bits(expected));
  }
}
