// RUN: %kiln -fsyntax-only -Xclang -verify %s
#include <kiln/cuda.hpp>

struct holder {
  __device__ int member; // expected-error {{'__device__' applies only to functions and variables}}
  __device__ int get() const { return member; }
};

__global__ void misplaced(__shared__ int given) { // expected-error {{'__shared__' applies only to}}
  __constant__ int local;             // expected-error {{'__constant__' applies only to static}}
  __shared__ const int fixed[1] = {}; // expected-error {{variables that are not const}}
  extern __shared__ int sized[4];     // expected-error {{extern arrays without a size}}
  extern __shared__ int open[];
  // expected-error@+1 {{must be aligned to 256 bytes, but dynamic shared memory is aligned to only 128}}
  extern __shared__ __align__(256) char wide[];
}

__managed__ int everywhere; // expected-error {{pass a kiln::managed_array}}

#if 0
#if __CUDA_ARCH__ >= 700
#endif
#endif

// expected-error@+1 {{'__CUDA_ARCH__' is not defined}}
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
#endif
