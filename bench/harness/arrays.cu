// Random fills and comparisons on the device.

#include "harness/arrays.hpp"
#include "harness/device.cuh"

namespace bench {
namespace {

constexpr int block = 256;

__device__ unsigned long long wrong_elements;

/// SplitMix64, which needs no state beyond a counter.
__device__ double uniform(std::uint64_t counter) {
  std::uint64_t bits = counter * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return double((bits ^ (bits >> 31)) >> 11) * 0x1p-53;
}

template <class T>
__global__ void fill(T* data, int64_t count, double low, double high, std::uint64_t seed) {
  const int64_t i = grid_x();
  if (i < count)
    data[i] = T(low + (high - low) * uniform((seed << 40) + i));
}

template <class T>
__global__ void compare(const T* actual, const double* expected, int64_t count, double tolerance) {
  const int64_t i = grid_x();
  if (i < count && !(fabs(double(actual[i]) - expected[i]) <= tolerance * (1 + fabs(expected[i]))))
    atomicAdd(&wrong_elements, 1);
}

} // namespace

template <class T>
void fill_random(T* data, int64_t count, double low, double high, std::uint64_t seed) {
  fill<<<(count + block - 1) / block, block>>>(data, count, low, high, seed);
  check_cuda(cudaGetLastError());
}

template <class T>
int64_t count_wrong(const T* actual, const double* expected, int64_t count, double tolerance) {
  unsigned long long wrong = 0;
  check_cuda(cudaMemcpyToSymbol(wrong_elements, &wrong, sizeof(wrong)));
  compare<<<(count + block - 1) / block, block>>>(actual, expected, count, tolerance);
  check_cuda(cudaGetLastError());
  check_cuda(cudaMemcpyFromSymbol(&wrong, wrong_elements, sizeof(wrong)));
  return wrong;
}

// The element types in use.
template void fill_random(bfloat16_bits*, int64_t, double, double, std::uint64_t);
template int64_t count_wrong(const bfloat16_bits*, const double*, int64_t, double);
template void fill_random(std::uint8_t*, int64_t, double, double, std::uint64_t);
template int64_t count_wrong(const std::uint8_t*, const double*, int64_t, double);
template void fill_random(float*, int64_t, double, double, std::uint64_t);
template int64_t count_wrong(const float*, const double*, int64_t, double);
template void fill_random(unsigned*, int64_t, double, double, std::uint64_t);
template int64_t count_wrong(const unsigned*, const double*, int64_t, double);

} // namespace bench
