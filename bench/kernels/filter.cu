// The filter under nvcc. On the tuned side a thread makes four outputs from one window.

#include "harness/device.cuh"

namespace filter {

constexpr int taps = 32;

__global__ void plain(float* y, const float* x, const float* weights, int64_t n) {
  const int64_t i = grid_x();
  if (i < n)
    for (int k = 0; k < taps; ++k)
      y[i] += weights[k] * x[i + k];
}

__global__ void tuned(float* __restrict__ y, const float* __restrict__ x,
                      const float* __restrict__ weights, int n) {
  const int i = grid_x<int>();
  if (i >= n / 4)
    return;
  float4 sum = as_float4(y)[i];
#pragma unroll
  for (int k = 0; k < taps / 4; ++k) {
    const float4 w = as_float4(weights)[k];
    const float4 a = as_float4(x)[i + k];
    const float4 b = as_float4(x)[i + k + 1];
    sum.x = sum.x + w.x * a.x + w.y * a.y + w.z * a.z + w.w * a.w;
    sum.y = sum.y + w.x * a.y + w.y * a.z + w.z * a.w + w.w * b.x;
    sum.z = sum.z + w.x * a.z + w.y * a.w + w.z * b.x + w.w * b.y;
    sum.w = sum.w + w.x * a.w + w.y * b.x + w.z * b.y + w.w * b.z;
  }
  as_float4(y)[i] = sum;
}

__global__ void reference(double* sum, const float* y, const float* x, const float* weights,
                          int64_t n) {
  const int64_t i = grid_x();
  if (i >= n)
    return;
  sum[i] = y[i];
  for (int k = 0; k < taps; ++k)
    sum[i] += double(weights[k]) * x[i + k];
}

} // namespace filter
