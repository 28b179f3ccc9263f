// Under fastmath, a choice between a subnormal value and a constant leaves the value as it is.
// RUN: %sm_90 %s %link -o %t && %run %t
// RUN: %sm_90 %without=flushed-selects %s %link -o %t.without && not %run_device %t.without
#include "Inputs/as_on_host.hpp"

[[kiln::kernel, kiln::fastmath]] void at_most_one(float* x) { *x = *x < 1 ? *x : 1; }

int main() {
  auto x = kiln::to_device({0x1p-140f});
  kiln::launch(at_most_one, {}, x.data());
  CHECK_EQ(kiln::read_element(x, 0), 0x1p-140f);
}
