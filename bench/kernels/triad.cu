// Triad under nvcc. The tuned side moves 16 bytes at a time.

#include "harness/device.cuh"

namespace triad {

__global__ void plain(float* a, const float* b, const float* c, float s, int64_t n) {
  const int64_t i = grid_x();
  if (i < n)
    a[i] = b[i] + s * c[i];
}

__global__ void tuned(float* __restrict__ a, const float* __restrict__ b,
                      const float* __restrict__ c, float s, int n) {
  const int i = grid_x<int>();
  if (i < n / 4) {
    const float4 u = as_float4(b)[i];
    const float4 v = as_float4(c)[i];
    as_float4(a)[i] = {u.x + s * v.x, u.y + s * v.y, u.z + s * v.z, u.w + s * v.w};
  }
}

__global__ void reference(double* a, const float* b, const float* c, float s, int64_t n) {
  const int64_t i = grid_x();
  if (i < n)
    a[i] = b[i] + double(s) * c[i];
}

} // namespace triad
