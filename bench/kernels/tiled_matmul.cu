// The tiled product under nvcc. The tuned side has 32-bit indices and `__restrict__`; nvcc already
// reads the tile's rows 16 bytes at a time.

#include "harness/device.cuh"

namespace tiled_matmul {

template <int Tile, class Index>
__device__ void multiply(float* c, const float* a, const float* b, Index n) {
  __shared__ float a_tile[Tile][Tile];
  __shared__ float b_tile[Tile][Tile];
  const Index column = grid_x<Index>(), row = grid_y<Index>();
  const int x = threadIdx.x, y = threadIdx.y;
  float sum = 0;
  for (Index start = 0; start < n; start += Tile) {
    a_tile[y][x] = a[row * n + start + x];
    b_tile[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < Tile; ++k)
      sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__global__ void plain_16(float* c, const float* a, const float* b, int64_t n) {
  multiply<16>(c, a, b, n);
}
__global__ void plain_32(float* c, const float* a, const float* b, int64_t n) {
  multiply<32>(c, a, b, n);
}

__global__ void tuned_16(float* __restrict__ c, const float* __restrict__ a,
                         const float* __restrict__ b, int n) {
  multiply<16>(c, a, b, n);
}
__global__ void tuned_32(float* __restrict__ c, const float* __restrict__ a,
                         const float* __restrict__ b, int n) {
  multiply<32>(c, a, b, n);
}

__global__ void reference(double* c, const float* a, const float* b, int64_t n) {
  const int64_t column = grid_x(), row = grid_y();
  double sum = 0;
  for (int64_t k = 0; k < n; ++k)
    sum += double(a[row * n + k]) * b[k * n + column];
  c[row * n + column] = sum;
}

} // namespace tiled_matmul
