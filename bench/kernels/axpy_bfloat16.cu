// axpy in bfloat16 under nvcc. The tuned side moves 16 bytes at a time, and computes in pairs.

#include "harness/arrays.hpp"
#include "harness/device.cuh"

#include <cuda_bf16.h>

namespace axpy_bfloat16 {

using bench::bfloat16_bits;

__global__ void plain(float a, const bfloat16_bits* x, bfloat16_bits* y, int64_t n) {
  const auto* from = reinterpret_cast<const __nv_bfloat16*>(x);
  auto* to = reinterpret_cast<__nv_bfloat16*>(y);
  const int64_t i = grid_x();
  if (i < n)
    to[i] = __hadd_rn(to[i], __hmul_rn(a, from[i]));
}

__global__ void tuned(float a, const bfloat16_bits* __restrict__ x, bfloat16_bits* __restrict__ y,
                      int n) {
  const int i = grid_x<int>();
  if (i >= n / 8)
    return;
  const uint4 from = reinterpret_cast<const uint4*>(x)[i];
  uint4 to = reinterpret_cast<uint4*>(y)[i];
  auto* sums = reinterpret_cast<__nv_bfloat162*>(&to);
  const auto* terms = reinterpret_cast<const __nv_bfloat162*>(&from);
  for (int pair = 0; pair < 4; ++pair)
    sums[pair] = __hadd2_rn(sums[pair], __hmul2_rn(__float2bfloat162_rn(a), terms[pair]));
  reinterpret_cast<uint4*>(y)[i] = to;
}

__global__ void reference(double* result, float a, const bfloat16_bits* x, const bfloat16_bits* y,
                          int64_t n) {
  const auto rounded = [](double value) { return __bfloat162float(__double2bfloat16(value)); };
  const int64_t i = grid_x();
  if (i < n)
    result[i] = rounded(double(y[i]) + rounded(a * double(x[i])));
}

} // namespace axpy_bfloat16
