// What the kernels that nvcc compiles have in common.
#pragma once

#include <cstdint>

using std::int64_t;

/// The thread's index in the grid: 64 bits for the plain side, `int` for the tuned one.
template <class Index = int64_t>
__device__ Index grid_x() {
  return Index(blockIdx.x) * Index(blockDim.x) + Index(threadIdx.x);
}
template <class Index = int64_t>
__device__ Index grid_y() {
  return Index(blockIdx.y) * Index(blockDim.y) + Index(threadIdx.y);
}

__device__ inline float4* as_float4(float* data) { return reinterpret_cast<float4*>(data); }
__device__ inline const float4* as_float4(const float* data) {
  return reinterpret_cast<const float4*>(data);
}

template <class Index = int64_t>
__device__ Index gridsize_x() {
  return Index(gridDim.x) * Index(blockDim.x);
}
