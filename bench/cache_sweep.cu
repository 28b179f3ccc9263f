// What the kernels of the cache-operator sweep must compute, one float a thread.

#include "harness/device.cuh"

namespace cache_sweep {

__global__ void reference(double* out, const float* in, const float* table, unsigned table_size,
                          bool is_random) {
  const int64_t i = grid_x();
  const unsigned position = i / 4;
  const unsigned spread = position * 0x9e3779b9;
  const unsigned key = is_random ? (spread ^ spread >> 15) * 0x85ebca6b : position;
  out[i] = double(in[i]) + table[key % table_size * 4 + i % 4];
}

} // namespace cache_sweep
