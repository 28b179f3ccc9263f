// Fills and checks arrays on the device, where a gibibyte takes a millisecond. nvcc compiles these,
// so that Kiln has no part in judging itself.
#pragma once

#include <cstdint>

namespace bench {

/// A bfloat16 in memory, under a name that both compilers know.
struct bfloat16_bits {
  std::uint16_t bits;
#ifdef __CUDACC__
  __device__ explicit bfloat16_bits(double value) { bits = __float_as_uint(float(value)) >> 16; }
  __device__ explicit operator double() const { return __uint_as_float(bits << 16); }
#endif
};

template <class T>
void fill_random(T* data, std::int64_t count, double low, double high, std::uint64_t seed);

/// How many elements are further than `tolerance * (1 + |expected|)` from theirs. A NaN is.
template <class T>
std::int64_t count_wrong(const T* actual, const double* expected, std::int64_t count,
                         double tolerance);

/// Throws unless `status` is `cudaSuccess`.
void check_cuda(int status);

} // namespace bench
