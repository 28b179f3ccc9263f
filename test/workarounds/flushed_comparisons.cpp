// Under fastmath, a comparison flushes subnormal values also inside a short branch.
// RUN: %sm_90 %s %link -o %t && %run_device %t
// RUN: %ptx %s | FileCheck %s
#include "Inputs/as_on_host.hpp"

// CHECK: setp.{{[a-z]+}}.and.ftz.f32 {{.*}}, %true;

[[kiln::kernel, kiln::fastmath, kiln::no_variants]] void negate_if_less(float* out, const float* x,
                                                                        const float* low,
                                                                        const float* high,
                                                                        u64 first, u64 end) {
#pragma unroll 1
  for (int k = 0; k < 4; ++k)
    if (first + k < end) {
      const float value = x[k];
      out[k] = *low < high[k] ? -value : value;
    }
}

int main() {
  auto out = kiln::zeros<float>(2);
  const auto x = kiln::to_device({3.f, 4.f}), low = kiln::zeros<float>(1),
             high = kiln::to_device({0x1p-140f, 1.f});
  kiln::launch(negate_if_less, {}, out.data(), x.data(), low.data(), high.data(), 0, 2);
  CHECK_EQ(kiln::to_host(out), std::vector{3.f, -4.f});
}
