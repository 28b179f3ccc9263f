// The magnitude of a converted number has no sign, also when it is packed with another half.
// RUN: %sm_90 %s %link -o %t && %run %t
// RUN: %sm_75 %s %link -o %t.75 && %run_device %t.75
// RUN: %ptx %s | FileCheck %s
#include "Inputs/as_on_host.hpp"

// CHECK: and.b16 {{.*}} cvt.u64.u16 %long

struct alignas(4) pair {
  u16 low, high;
};

template <u16 Mask>
[[kiln::kernel, kiln::no_variants]] void masked(pair* out, const float* x, const u16* others) {
  const kiln::index_t i = kiln::grid();
  const u16 low = std::bit_cast<u16>(kiln::float16(x[i])) & Mask;
  const u16 high = others[i];
  out[i].low = low;
  out[i].high = high;
}

template <u16 Mask>
void check_mask(u16 expected) {
  auto out = kiln::zeros<pair>(1);
  const auto x = kiln::to_device({-2.5f});
  const auto others = kiln::to_device<u16>({7});
  kiln::launch(masked<Mask>, {}, out.data(), x.data(), others.data());
  CHECK_EQ(kiln::read_element(out, 0).low, expected);
  CHECK_EQ(kiln::read_element(out, 0).high, 7);
}

int main() {
  check_mask<0x7fff>(0x4100);
  check_mask<0x7c00>(0x4000);
}
