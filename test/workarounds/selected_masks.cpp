// A select of zero that is masked in a loop is right in every part of the unrolled loop.
// RUN: %sm_90 %s %link -o %t && %run %t
// RUN: %ptx %s | FileCheck %s
#include "Inputs/as_on_host.hpp"

// CHECK: selp.b32 {{.*}}%none

int shifted(int start, u16 inverse, long rounds) {
  const u16 count = ~inverse;
  int value = start;
  for (long k = 0; k < (rounds & 7); ++k) {
    value &= start;
    value = count < 32 ? value >> count : 0;
  }
  return value;
}

[[kiln::kernel]] void shift_all(kiln::view<int> y, const u16* inverses, long rounds) {
  if (const kiln::index_t i = kiln::grid(); i < y.size())
    y(i) = shifted(y(i), inverses[i], rounds);
}

int main() {
  const auto inverses = kiln::to_device<u16>({0xfffe, 40});
  for (long rounds = 1; rounds < 8; ++rounds) {
    auto y = kiln::to_device({-128, -128});
    kiln::launch(shift_all, {.block = 2}, y, inverses.data(), rounds);
    CHECK_EQ(kiln::to_host(y), std::vector{shifted(-128, 0xfffe, rounds), 0});
  }
}
