// RUN: %kiln -O2 -S -emit-llvm -o - %s | FileCheck %s
// RUN: %kiln -O3 %s %link -o %t && %run KILN_DEVICE=cpu %t
// On the CPU, blocks inside contiguous arrays run as vector code, and the others as written.

#include "Inputs/twins.hpp"

using kiln::index_t;
using kiln::view;

// CHECK-LABEL: define {{.*}} @cpu.twice(
// CHECK: store <4 x float>
// CHECK: {{^}}}
extern "C" [[kiln::kernel]] void twice(view<float> y, view<const float> x) {
  if (const index_t i = kiln::grid(); i < y.size())
    y(i) = 2 * x(i);
}

void compares(view<unsigned, 2> y, index_t low, unsigned high) {
  const auto [column, row] = kiln::grid<2>();
  if (column >= y.shape(1) || row >= y.shape(0))
    return;
  y(row, column) += (column > low) + 2 * (column == low) + 4 * (unsigned(column - 40) <= high) +
                    8 * (int(column) > 70) + 16 * (column != 0) + 32 * (300 > column);
}

int main() {
  twins test;
  for (int round = 0; round < 300; ++round) {
    const index_t columns = test.between(1, 400), low = test.between(-3, 500);
    const auto high = static_cast<unsigned>(test.between(-3, 500));
    const bool flips = round % 8 == 0;
    const auto config =
        kiln::over(columns, 3).with_block({test.between(1, 40), test.between(1, 2)});
    test.compare<compares>("compares", config, [&](std::uint8_t* m, auto launch) {
      launch(flips ? matrix_at<unsigned>(m, 0, columns, 3, 3).transposed()
                   : matrix_at<unsigned>(m, 0, 3, columns, 400),
             low, high);
    });
  }
  test.expect("compares", {});
}
