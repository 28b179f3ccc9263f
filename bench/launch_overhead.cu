// The kernel that is launched through the bare driver.

#include "harness/device.cuh"

namespace launch_overhead {

__global__ void plain(float* sum, const float* a, const float* b, int64_t n) {
  const int64_t i = grid_x();
  if (i < n)
    sum[i] = a[i] + b[i];
}

__global__ void reference(double* sum, const float* a, const float* b) {
  const int64_t i = grid_x();
  sum[i] = double(a[i]) + b[i];
}

} // namespace launch_overhead
