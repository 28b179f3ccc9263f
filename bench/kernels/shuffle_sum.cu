// The sum under nvcc. The tuned side reads 16 bytes at a time.

#include "harness/device.cuh"

namespace shuffle_sum {

__device__ void add_warp(float* total, float sum) {
  for (int delta = 16; delta > 0; delta /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, delta);
  if (threadIdx.x % 32 == 0)
    atomicAdd(total, sum);
}

__global__ void plain(float* total, const float* x, int64_t n) {
  float sum = 0;
  for (int64_t i = grid_x(); i < n; i += gridsize_x())
    sum += x[i];
  add_warp(total, sum);
}

__global__ void tuned(float* __restrict__ total, const float* __restrict__ x, int n) {
  float sum = 0;
  for (int i = grid_x<int>(); i < n / 4; i += gridsize_x<int>()) {
    const float4 v = as_float4(x)[i];
    sum = sum + v.x + v.y + v.z + v.w;
  }
  add_warp(total, sum);
}

__global__ void reference(double* total, const float* x, int64_t n) {
  double sum = 0;
  for (int64_t i = grid_x(); i < n; i += gridsize_x())
    sum += x[i];
  atomicAdd(total, sum);
}

} // namespace shuffle_sum
