// A variant that starts by copying a large tile to shared memory may take registers for its loads.
// RUN: %ptx %s | FileCheck %s
#include <kiln/device.hpp>

template <int Rows>
void flip(int* y, const int* x, int width) {
  [[kiln::shared]] static int tile[Rows][32];
  const int column = static_cast<int>(kiln::thread_idx().x);
  for (int row = 0; row < Rows; ++row)
    tile[row][column] = x[row * width + column];
  kiln::syncthreads();
  y[column] = tile[column % Rows][31 - column];
}

// CHECK: .entry {{.*}}small{{.*}}contiguousE(
// CHECK-NOT: .maxnreg
// CHECK: ret;
[[kiln::kernel]] void small(int* y, const int* x, int width) { flip<4>(y, x, width); }

// CHECK: .entry {{.*}}large{{.*}}contiguousE(
// CHECK-NOT: .entry
// CHECK: .maxnreg 255
[[kiln::kernel]] void large(int* y, const int* x, int width) { flip<16>(y, x, width); }
