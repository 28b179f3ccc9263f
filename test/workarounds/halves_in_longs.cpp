// Three sums of halves and a constant keep their places in 64 bits.
// RUN: %sm_90 %s %link -o %t && %run %t
// RUN: %sm_75 %s %link -o %t.75 && %run_device %t.75
// RUN: %ptx %s | FileCheck %s
#include "Inputs/as_on_host.hpp"

// CHECK: mov.b64 {{.*}}, 0, 0, 0};

using half = kiln::float16;

u64 joined(half a, half b) {
  const auto bits = [](half x) { return u64{std::bit_cast<u16>(x)}; };
  return bits(a + a) | 0x7fc30000 | bits(a + b) << 32 | bits(a + half(2.f)) << 48;
}

int main() { as_on_host<joined, half>({half(1.5f), half(3.125f), half(-0.625f)}); }
