// n-body under nvcc. The tuned side loads a body as one `float4`, whose `w` is the mass.

#include "harness/device.cuh"

namespace nbody {

struct body {
  float x, y, z, w;
};

template <class T, class Body, class Index>
__device__ void accelerate(T* acceleration, const Body* bodies, T softening, Index n) {
  const Index i = grid_x<Index>();
  if (i >= n)
    return;
  const Body self = bodies[i];
  T x = 0, y = 0, z = 0;
  for (Index j = 0; j < n; ++j) {
    const Body other = bodies[j];
    const T dx = T(other.x) - self.x, dy = T(other.y) - self.y, dz = T(other.z) - self.z;
    const T squared = dx * dx + dy * dy + dz * dz + softening;
    const T pull = other.w / (squared * sqrt(squared));
    x += pull * dx;
    y += pull * dy;
    z += pull * dz;
  }
  acceleration[3 * i] = x;
  acceleration[3 * i + 1] = y;
  acceleration[3 * i + 2] = z;
}

__global__ void plain(float* acceleration, const float* bodies, float softening, int64_t n) {
  accelerate(acceleration, reinterpret_cast<const body*>(bodies), softening, n);
}

__global__ void tuned(float* __restrict__ acceleration, const float* __restrict__ bodies,
                      float softening, int n) {
  accelerate(acceleration, as_float4(bodies), softening, n);
}

__global__ void reference(double* acceleration, const float* bodies, float softening, int64_t n) {
  accelerate<double>(acceleration, as_float4(bodies), softening, n);
}

} // namespace nbody
