// The same small whole program in CUDA.

#include <cstdio>
#include <vector>

__global__ void square(float* x, long n) {
  const long i = long(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] *= x[i];
}

int main() {
  std::vector<float> host(1024, 3);
  const size_t bytes = host.size() * sizeof(float);
  float* x = nullptr;
  cudaMalloc(&x, bytes);
  cudaMemcpy(x, host.data(), bytes, cudaMemcpyHostToDevice);
  square<<<4, 256>>>(x, host.size());
  cudaMemcpy(host.data(), x, bytes, cudaMemcpyDeviceToHost);
  std::printf("%g\n", host.back());
  cudaFree(x);
}
