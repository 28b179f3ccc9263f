// The histogram under nvcc. The tuned side reads 16 bytes at a time.

#include "harness/device.cuh"

namespace histogram {

constexpr int bins = 256;

template <class Count>
__device__ void count_in_block(unsigned* total, Count count) {
  __shared__ unsigned counts[bins];
  for (int bin = threadIdx.x; bin < bins; bin += blockDim.x)
    counts[bin] = 0;
  __syncthreads();
  count(counts);
  __syncthreads();
  for (int bin = threadIdx.x; bin < bins; bin += blockDim.x)
    atomicAdd(&total[bin], counts[bin]);
}

__global__ void plain(unsigned* total, const std::uint8_t* data, int64_t n) {
  count_in_block(total, [=](unsigned* counts) {
    for (int64_t i = grid_x(); i < n; i += gridsize_x())
      atomicAdd(&counts[data[i]], 1);
  });
}

__global__ void tuned(unsigned* __restrict__ total, const std::uint8_t* __restrict__ data, int n) {
  count_in_block(total, [=](unsigned* counts) {
    for (int i = grid_x<int>(); i < n / 16; i += gridsize_x<int>()) {
      const uint4 bytes = __ldg(reinterpret_cast<const uint4*>(data) + i);
      const unsigned words[] = {bytes.x, bytes.y, bytes.z, bytes.w};
#pragma unroll
      for (int k = 0; k < 16; ++k)
        atomicAdd(&counts[words[k / 4] >> k % 4 * 8 & 0xff], 1);
    }
  });
}

__global__ void reference(double* total, const std::uint8_t* data, int64_t n) {
  unsigned own[bins] = {};
  for (int64_t i = grid_x(); i < n; i += gridsize_x())
    ++own[data[i]];
  for (int bin = 0; bin < bins; ++bin)
    atomicAdd(&total[bin], double(own[bin]));
}

} // namespace histogram
