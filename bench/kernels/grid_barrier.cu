// The grid's barrier under nvcc. The tuned side has one of its own, on a count that only grows, so
// that a block need not wait for the answer to its arrival before it polls.

#include <cooperative_groups.h>

namespace grid_barrier {

__device__ void take_turn(float* counter, int step) {
  if (threadIdx.x == 0 && blockIdx.x == step % gridDim.x)
    *counter += 1;
}

__global__ void plain(float* counter, int count) {
  for (int step = 0; step < count; ++step) {
    take_turn(counter, step);
    cooperative_groups::this_grid().sync();
  }
}

__global__ void tuned(float* counter, int count, unsigned* arrivals) {
  for (int step = 0; step < count; ++step) {
    take_turn(counter, step);
    __syncthreads();
    if (threadIdx.x == 0) {
      asm volatile("red.release.gpu.add.u32 [%0], 1;" ::"l"(arrivals) : "memory");
      for (unsigned seen = 0; seen < (step + 1) * gridDim.x;)
        asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(arrivals) : "memory");
    }
    __syncthreads();
  }
}

} // namespace grid_barrier
