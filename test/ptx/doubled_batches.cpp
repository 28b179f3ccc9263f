// A tile of a matrix product takes eight steps in a batch, with 24 wide loads, and then four.
// RUN: %ptx %s | FileCheck %s
#include <kiln/device.hpp>

// CHECK: .entry {{.*}}tiled_4x8E(
// CHECK-COUNT-36: ld.global{{.*}}v4
[[kiln::kernel]] void product(float* c, const float* a, const float* b, int n) {
  const auto [column, row] = kiln::grid<2>();
  if (row >= n || column >= n)
    return;
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += a[row * n + k] * b[kiln::index_t{k} * n + column];
  c[row * n + column] = sum;
}
