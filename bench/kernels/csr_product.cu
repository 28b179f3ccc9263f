// The sparse product under nvcc. Rows start anywhere, so the tuned side has no use for vectors.

#include "harness/device.cuh"

namespace csr_product {

template <class T, class Index>
__device__ void multiply(T* y, const int* starts, const int* columns, const float* values,
                         const float* x, Index rows) {
  const Index row = grid_x<Index>();
  if (row >= rows)
    return;
  T sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; ++k)
    sum += T(values[k]) * x[columns[k]];
  y[row] = sum;
}

__global__ void plain(float* y, const int* starts, const int* columns, const float* values,
                      const float* x, int64_t rows) {
  multiply(y, starts, columns, values, x, rows);
}

__global__ void tuned(float* __restrict__ y, const int* __restrict__ starts,
                      const int* __restrict__ columns, const float* __restrict__ values,
                      const float* __restrict__ x, int rows) {
  multiply(y, starts, columns, values, x, rows);
}

__global__ void reference(double* y, const int* starts, const int* columns, const float* values,
                          const float* x, int64_t rows) {
  multiply(y, starts, columns, values, x, rows);
}

/// `noise` is uniform in [0, 1], with 16 values for each row.
__global__ void make_pattern(int* starts, int* columns, const float* noise, int64_t rows) {
  constexpr int64_t band = 4096;
  const auto start = [&](int64_t row) {
    return int(16 * row + (row == 0 || row == rows ? 0 : int(8 * noise[row])));
  };
  const int64_t row = grid_x();
  if (row > rows)
    return;
  starts[row] = start(row);
  for (int k = start(row); row < rows && k < start(row + 1); ++k)
    columns[k] = int((row + int64_t(band * noise[k])) % rows);
}

} // namespace csr_product
