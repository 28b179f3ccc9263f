// The naive product under nvcc. On the tuned side a thread sums four cells of a row in registers.

#include "harness/device.cuh"

namespace naive_matmul {

__global__ void plain(float* c, const float* a, const float* b, int64_t n) {
  const int64_t column = grid_x(), row = grid_y();
  if (row < n && column < n)
    for (int64_t k = 0; k < n; ++k)
      c[row * n + column] += a[row * n + k] * b[k * n + column];
}

__global__ void tuned(float* __restrict__ c, const float* __restrict__ a,
                      const float* __restrict__ b, int n) {
  const int column = 4 * grid_x<int>(), row = grid_y<int>();
  if (row >= n || column >= n)
    return;
  float4 sum = *as_float4(c + row * n + column);
  const auto add = [&](float factor, int k) {
    const float4 v = *as_float4(b + k * n + column);
    sum = {sum.x + factor * v.x, sum.y + factor * v.y, sum.z + factor * v.z, sum.w + factor * v.w};
  };
  for (int k = 0; k < n; k += 4) {
    const float4 u = *as_float4(a + row * n + k);
    add(u.x, k);
    add(u.y, k + 1);
    add(u.z, k + 2);
    add(u.w, k + 3);
  }
  *as_float4(c + row * n + column) = sum;
}

__global__ void reference(double* sum, const float* c, const float* a, const float* b, int64_t n) {
  const int64_t column = grid_x(), row = grid_y();
  double total = c[row * n + column];
  for (int64_t k = 0; k < n; ++k)
    total += double(a[row * n + k]) * b[k * n + column];
  sum[row * n + column] = total;
}

} // namespace naive_matmul
