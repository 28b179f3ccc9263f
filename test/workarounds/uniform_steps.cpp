// An address that a loop steps alike in all threads survives the other arm of a branch.
// RUN: %sm_90 %s %link -o %t && %run %t
// RUN: %ptx %s | FileCheck %s
#include "Inputs/as_on_host.hpp"

// CHECK: 0x3210; shr.u32 {{.*}}, 16;

using kiln::index_t;
using triple = kiln::vec<i8, 3>;

triple picked(kiln::view<const triple> x, kiln::view<const bool> flags, i8 scale, index_t j) {
  const triple own = x(j);
  return flags(j) ? (!(j + 1 < x.size() && flags(j + 1)) ? x(j) : x(j + 1))
                  : triple{scale, 0, i8(scale * own.x)};
}

[[kiln::kernel, kiln::no_variants]] void pick(kiln::view<triple> y, kiln::view<const triple> x,
                                              kiln::view<const bool> flags, i8 scale) {
  for (index_t j = kiln::grid(); j < x.size(); j += kiln::gridsize())
    y(j) = picked(x, flags, scale, j);
}

int main() {
  constexpr int n = 100;
  std::vector<triple> x;
  bool flags[n];
  for (int j = 0; j < n; ++j) {
    x.push_back({i8(j), i8(-j), 7});
    flags[j] = j % 3 != 0;
  }
  auto y = kiln::zeros<triple>(n);
  kiln::launch(pick, {.block = 32}, y, kiln::to_device(x), kiln::to_device(flags), i8{-35});
  const auto got = kiln::to_host(y);
  for (int j = 0; j < n; ++j)
    CHECK_EQ(std::bit_cast<bytes_of<triple>>(got[j]),
             std::bit_cast<bytes_of<triple>>(picked({x.data(), n}, {flags, n}, -35, j)));
}
