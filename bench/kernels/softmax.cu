// The softmax under nvcc. The tuned side moves 16 bytes at a time.

#include "harness/device.cuh"
#include "harness/reduce.cuh"

namespace softmax {

__device__ float block_max(float value) {
  return block_reduce(value, [](float a, float b) { return fmaxf(a, b); }, -INFINITY);
}

__global__ void plain(float* y, const float* x, int64_t columns) {
  const int64_t start = blockIdx.x * columns;
  float most = -INFINITY;
  for (int64_t j = threadIdx.x; j < columns; j += blockDim.x)
    most = fmaxf(most, x[start + j]);
  most = block_max(most);

  float sum = 0;
  for (int64_t j = threadIdx.x; j < columns; j += blockDim.x)
    sum += expf(x[start + j] - most);
  sum = block_reduce(sum, plus(), 0.f);

  for (int64_t j = threadIdx.x; j < columns; j += blockDim.x)
    y[start + j] = expf(x[start + j] - most) / sum;
}

__global__ void tuned(float* __restrict__ y, const float* __restrict__ x, int columns) {
  const int quads = columns / 4;
  const float4* in = as_float4(x) + blockIdx.x * quads;
  float4* out = as_float4(y) + blockIdx.x * quads;
  float most = -INFINITY;
  for (int j = threadIdx.x; j < quads; j += blockDim.x) {
    const float4 v = in[j];
    most = fmaxf(fmaxf(most, fmaxf(v.x, v.y)), fmaxf(v.z, v.w));
  }
  most = block_max(most);

  const auto exponentials = [=](float4 v) {
    return float4{expf(v.x - most), expf(v.y - most), expf(v.z - most), expf(v.w - most)};
  };
  float sum = 0;
  for (int j = threadIdx.x; j < quads; j += blockDim.x) {
    const float4 e = exponentials(in[j]);
    sum = sum + e.x + e.y + e.z + e.w;
  }
  sum = block_reduce(sum, plus(), 0.f);

  for (int j = threadIdx.x; j < quads; j += blockDim.x) {
    const float4 e = exponentials(in[j]);
    out[j] = {e.x / sum, e.y / sum, e.z / sum, e.w / sum};
  }
}

/// A thread for a row.
__global__ void reference(double* y, const float* x, int64_t columns) {
  const int64_t start = grid_x() * columns;
  double sum = 0;
  for (int64_t j = start; j < start + columns; ++j)
    sum += y[j] = exp(double(x[j]));
  for (int64_t j = start; j < start + columns; ++j)
    y[j] /= sum;
}

} // namespace softmax
