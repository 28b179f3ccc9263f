// The Jacobi step under nvcc. On the tuned side a thread takes four cells of a row.

#include "harness/device.cuh"

namespace jacobi {

template <class T>
__device__ void step(T* next, const float* u, int64_t rows, int64_t columns) {
  const int64_t x = grid_x(), y = grid_y();
  if (x >= columns || y >= rows)
    return;
  const int64_t i = y * columns + x;
  if (x == 0 || y == 0 || x == columns - 1 || y == rows - 1)
    next[i] = u[i];
  else
    next[i] = T(0.25) * (T(u[i - columns]) + u[i + columns] + u[i - 1] + u[i + 1]);
}

__global__ void plain(float* next, const float* u, int64_t rows, int64_t columns) {
  step(next, u, rows, columns);
}

__global__ void tuned(float* __restrict__ next, const float* __restrict__ u, int rows,
                      int columns) {
  const int x = 4 * grid_x<int>(), y = grid_y<int>();
  if (x >= columns || y >= rows)
    return;
  const int i = y * columns + x;
  const float4 here = *as_float4(u + i);
  float4 result = here;
  if (y > 0 && y < rows - 1) {
    const float4 up = *as_float4(u + i - columns), down = *as_float4(u + i + columns);
    const float left = u[i - 1], right = u[i + 4];
    result.x = x == 0 ? here.x : 0.25f * (up.x + down.x + left + here.y);
    result.y = 0.25f * (up.y + down.y + here.x + here.z);
    result.z = 0.25f * (up.z + down.z + here.y + here.w);
    result.w = x + 4 == columns ? here.w : 0.25f * (up.w + down.w + here.z + right);
  }
  *as_float4(next + i) = result;
}

__global__ void reference(double* next, const float* u, int64_t rows, int64_t columns) {
  step(next, u, rows, columns);
}

} // namespace jacobi
