// The transpose under nvcc. The tuned side has tiles of 64 by 64, and moves 16 bytes at a time.

#include "harness/device.cuh"

namespace transpose {

__global__ void plain(float* to, const float* from, int64_t n) {
  constexpr int side = 32;
  __shared__ float tile[side][side + 1];
  const int64_t left = int64_t(blockIdx.x) * side, top = int64_t(blockIdx.y) * side;
  const int x = threadIdx.x;
  for (int y = threadIdx.y; y < side; y += blockDim.y)
    if (top + y < n && left + x < n)
      tile[y][x] = from[(top + y) * n + left + x];
  __syncthreads();
  for (int y = threadIdx.y; y < side; y += blockDim.y)
    if (left + y < n && top + x < n)
      to[(left + y) * n + top + x] = tile[x][y];
}

__global__ void tuned(float* __restrict__ to, const float* __restrict__ from, int n) {
  constexpr int side = 64;
  __shared__ float tile[side][side + 1];
  const int left = blockIdx.x * side, top = blockIdx.y * side;
  const int x = threadIdx.x % 16 * 4, first = 2 * threadIdx.y + threadIdx.x / 16;
#pragma unroll 4
  for (int y = first; y < side; y += 2 * blockDim.y) {
    const float4 four = *as_float4(from + (top + y) * n + left + x);
    tile[y][x] = four.x;
    tile[y][x + 1] = four.y;
    tile[y][x + 2] = four.z;
    tile[y][x + 3] = four.w;
  }
  __syncthreads();
  for (int y = first; y < side; y += 2 * blockDim.y)
    *as_float4(to + (left + y) * n + top + x) = {tile[x][y], tile[x + 1][y], tile[x + 2][y],
                                                 tile[x + 3][y]};
}

__global__ void reference(double* to, const float* from, int64_t n) {
  const int64_t x = grid_x(), y = grid_y();
  if (x < n && y < n)
    to[y * n + x] = from[x * n + y];
}

} // namespace transpose
