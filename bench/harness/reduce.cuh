// Reductions as they are commonly written for nvcc, for blocks of whole warps.
#pragma once

struct plus {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return a + b;
  }
};

template <class T, class Op>
__device__ T warp_reduce(T value, Op op) {
  for (int flip = 16; flip > 0; flip /= 2)
    value = op(value, __shfl_xor_sync(0xffffffff, value, flip));
  return value;
}

/// Every thread gets the result.
template <class T, class Op>
__device__ T block_reduce(T value, Op op, T identity) {
  __shared__ T partial[32];
  const unsigned lane = threadIdx.x % 32;
  value = warp_reduce(value, op);
  __syncthreads();
  if (lane == 0)
    partial[threadIdx.x / 32] = value;
  __syncthreads();
  return warp_reduce(lane < blockDim.x / 32 ? partial[lane] : identity, op);
}
