// The saturating sum under nvcc. The tuned side moves 16 bytes at a time, and adds four at once.

#include "harness/device.cuh"

namespace saturating_add {

using std::uint8_t;

template <class T>
__device__ void add(T* sum, const uint8_t* a, const uint8_t* b, int64_t n) {
  const int64_t i = grid_x();
  if (i < n)
    sum[i] = min(a[i] + b[i], 255);
}

__global__ void plain(uint8_t* sum, const uint8_t* a, const uint8_t* b, int64_t n) {
  add(sum, a, b, n);
}

__global__ void tuned(uint8_t* __restrict__ sum, const uint8_t* __restrict__ a,
                      const uint8_t* __restrict__ b, int n) {
  const int i = grid_x<int>();
  if (i < n / 16) {
    const uint4 u = reinterpret_cast<const uint4*>(a)[i];
    const uint4 v = reinterpret_cast<const uint4*>(b)[i];
    reinterpret_cast<uint4*>(sum)[i] = {__vaddus4(u.x, v.x), __vaddus4(u.y, v.y),
                                        __vaddus4(u.z, v.z), __vaddus4(u.w, v.w)};
  }
}

__global__ void reference(double* sum, const uint8_t* a, const uint8_t* b, int64_t n) {
  add(sum, a, b, n);
}

} // namespace saturating_add
