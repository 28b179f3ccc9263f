// A loop that negates the largest `int` ends with the right sign.
// RUN: %sm_90 %s %link -o %t && %run %t
// RUN: %ptx %s | FileCheck %s
#include "Inputs/as_on_host.hpp"

// CHECK: neg.s32 {{.*}} cvt.u64.u32 %long

[[kiln::kernel]] void alternate(int* out, long end) {
  int value = 2147483647;
  for (int k = kiln::grid(); k < end; k += 64)
    value = -value;
  *out = value;
}

int main() {
  auto out = kiln::zeros<int>(1);
  for (int rounds = 0; rounds < 8; ++rounds) {
    kiln::launch(alternate, {}, out.data(), 64 * rounds);
    CHECK_EQ(kiln::read_element(out, 0), rounds % 2 ? -2147483647 : 2147483647);
  }
}
