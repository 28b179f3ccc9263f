// Both halves of a word arrive, also if all threads load the same one.
// RUN: %sm_90 %s %link -o %t && %run %t
// RUN: %ptx %s | FileCheck %s
#include "Inputs/as_on_host.hpp"

// CHECK: shr.u32 %top

using half = kiln::float16;

[[kiln::kernel]] void product_of_maxima(kiln::view<const half> x,
                                        kiln::view<half, 1, kiln::c_order> y, long least) {
  const int i = static_cast<int>(kiln::grid());
  if (i < y.shape(0)) {
    const half start = x(3);
    half maxima[40], value = start;
    for (int k = 0; k < 40; ++k)
      maxima[k] = value = std::max(value, std::max(std::max(x(least), x(k)), start));
    for (int k = 0; k < 40; ++k)
      value *= maxima[39 - k];
    y(i) = value;
  }
}

int main() {
  std::vector x(41, half(0.5f));
  x[3] = half(1.125f);
  half expected = x[3];
  for (int k = 0; k < 40; ++k)
    expected *= x[3];
  auto y = kiln::zeros<half>(1);
  kiln::launch(product_of_maxima, {.block = 32}, kiln::to_device(x), y, 40);
  CHECK_EQ(float(kiln::read_element(y, 0)), float(expected));
}
