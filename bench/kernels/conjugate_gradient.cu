// Conjugate gradient under nvcc. The tuned side has 32-bit indices, a matrix that is known to be
// read-only, and updates its vectors 16 bytes at a time. The reference is the plain side in double.

#include "harness/device.cuh"
#include "harness/reduce.cuh"

#include <cooperative_groups.h>

namespace conjugate_gradient {

template <class Real, int Width>
struct alignas(Width * sizeof(Real)) pack {
  Real at[Width];
};

template <class Real>
__device__ Real total(Real own, Real* slot) {
  own = block_reduce(own, plus(), Real(0));
  if (threadIdx.x == 0)
    atomicAdd(slot, own);
  cooperative_groups::this_grid().sync();
  return *slot;
}

template <class Real, class Index>
__device__ Real multiply(Real* q, const int* starts, const int* columns, const float* values,
                         const Real* p, Index n) {
  Real sum = 0;
  for (Index i = grid_x<Index>(); i < n; i += gridsize_x<Index>()) {
    Real product = 0;
    for (int k = starts[i]; k < starts[i + 1]; ++k)
      product += values[k] * p[columns[k]];
    q[i] = product;
    sum += p[i] * product;
  }
  return sum;
}

/// u = a u + b v for the pack at `i`; returns the square of its new length.
template <int Width, class Real, class Index>
__device__ Real combine(Real a, Real* u, Real b, const Real* v, Index i) {
  auto result = reinterpret_cast<pack<Real, Width>*>(u)[i];
  const auto other = reinterpret_cast<const pack<Real, Width>*>(v)[i];
  Real square = 0;
  for (int k = 0; k < Width; ++k) {
    result.at[k] = a * result.at[k] + b * other.at[k];
    square += result.at[k] * result.at[k];
  }
  reinterpret_cast<pack<Real, Width>*>(u)[i] = result;
  return square;
}

template <int Width, class Real, class Index>
__device__ void solve(Real* x, const int* starts, const int* columns, const float* values,
                      const float* b, Real* r, Real* p, Real* q, Real* dots, Index n, int steps) {
  const Index first = grid_x<Index>();
  const Index stride = gridsize_x<Index>();
  Real sum = 0;
  for (Index i = first; i < n; i += stride) {
    const Real start = b[i];
    x[i] = 0;
    r[i] = p[i] = start;
    sum += start * start;
  }
  Real rr = total(sum, dots);

  for (int step = 0; step < steps; ++step) {
    const Real alpha = rr / total(multiply(q, starts, columns, values, p, n), dots + 2 * step + 1);
    sum = 0;
    for (Index i = first; i < n / Width; i += stride) {
      combine<Width>(Real(1), x, alpha, p, i);
      sum += combine<Width>(Real(1), r, -alpha, q, i);
    }
    const Real next = total(sum, dots + 2 * step + 2);
    const Real beta = next / rr;
    rr = next;
    for (Index i = first; i < n / Width; i += stride)
      combine<Width>(beta, p, Real(1), r, i);
    cooperative_groups::this_grid().sync();
  }
}

__global__ void plain(float* x, const int* starts, const int* columns, const float* values,
                      const float* b, float* r, float* p, float* q, float* dots, int64_t n,
                      int steps) {
  solve<1>(x, starts, columns, values, b, r, p, q, dots, n, steps);
}

// Vectors that other threads write cannot be `__restrict__`.
__global__ void tuned(float* __restrict__ x, const int* __restrict__ starts,
                      const int* __restrict__ columns, const float* __restrict__ values,
                      const float* __restrict__ b, float* r, float* p, float* q, float* dots, int n,
                      int steps) {
  solve<4>(x, starts, columns, values, b, r, p, q, dots, n, steps);
}

__global__ void reference(double* x, const int* starts, const int* columns, const float* values,
                          const float* b, double* r, double* p, double* q, double* dots, int64_t n,
                          int steps) {
  solve<1>(x, starts, columns, values, b, r, p, q, dots, n, steps);
}

/// The five-point Laplacian of a square that wraps round, shifted to make it positive definite.
__global__ void build_matrix(int* starts, int* columns, float* values, int side) {
  const int i = grid_x<int>();
  const int n = side * side;
  const int offsets[] = {-side, -1, 0, 1, side};
  for (int k = 0; k < 5; ++k) {
    columns[5 * i + k] = (i + offsets[k] + n) % n;
    values[5 * i + k] = offsets[k] == 0 ? 4.5f : -1.f;
  }
  starts[i + 1] = 5 * (i + 1);
  if (i == 0)
    starts[0] = 0;
}

} // namespace conjugate_gradient
