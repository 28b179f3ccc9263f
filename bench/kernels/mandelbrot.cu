// The Mandelbrot set under nvcc. The plain side has cuda::std::complex; the tuned one spells out
// the arithmetic, shares the squares, and does not recover infinities from NaNs.

#include "harness/device.cuh"

#include <cuda/std/complex>

namespace mandelbrot {

__global__ void plain(float* counts, int64_t side, float left, float top, float pitch, int limit) {
  const int64_t x = grid_x(), y = grid_y();
  if (x < side && y < side) {
    const cuda::std::complex<float> c(left + float(x) * pitch, top + float(y) * pitch);
    cuda::std::complex<float> z;
    int count = 0;
    for (; count < limit && cuda::std::norm(z) <= 4; ++count)
      z = z * z + c;
    counts[y * side + x] = float(count);
  }
}

__global__ void tuned(float* __restrict__ counts, int side, float left, float top, float pitch,
                      int limit) {
  const int x = grid_x<int>(), y = grid_y<int>();
  if (x < side && y < side) {
    const float cr = left + float(x) * pitch, ci = top + float(y) * pitch;
    float re = 0, im = 0;
    int count = 0;
    for (; count < limit && re * re + im * im <= 4; ++count) {
      const float next = re * re - im * im + cr;
      im = 2 * re * im + ci;
      re = next;
    }
    counts[y * side + x] = float(count);
  }
}

/// Near the set's edge the count depends on how `float` rounds. A running bound on that error
/// finds those points; they get an infinity, which the harness takes any finite count to match.
__global__ void reference(double* counts, int64_t side, float left, float top, float pitch,
                          int limit) {
  constexpr double rounding = 0x1p-21;
  const int64_t x = grid_x(), y = grid_y();
  if (x >= side || y >= side)
    return;
  const cuda::std::complex<double> c(left + double(x) * pitch, top + double(y) * pitch);
  cuda::std::complex<double> z;
  double error = 0;
  int count = 0;
  for (; count < limit; ++count) {
    const double size = cuda::std::abs(z);
    if (fabs(size - 2) <= error + rounding) {
      counts[y * side + x] = INFINITY;
      return;
    }
    if (size > 2)
      break;
    error = (2 * size + error) * error + rounding * (size * size + cuda::std::abs(c));
    z = z * z + c;
  }
  counts[y * side + x] = count;
}

} // namespace mandelbrot
