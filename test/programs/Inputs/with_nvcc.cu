#include "with_nvcc.hpp"

#include <stdexcept>

static void require(cudaError_t status) {
  if (status != cudaSuccess)
    throw std::runtime_error(cudaGetErrorString(status));
}

static __global__ void add(int* values, int count, int amount) {
  if (const int i = blockIdx.x * blockDim.x + threadIdx.x; i < count)
    values[i] += amount;
}

void add_with_nvcc(kiln::view<int> values, int amount, kiln::stream_ref on) {
  const int count = static_cast<int>(values.size());
  add<<<(count + 255) / 256, 256, 0, on.native_handle()>>>(values.data(), count, amount);
  require(cudaGetLastError());
}

std::vector<int> count_up_in_cuda_program(int count) {
  const std::size_t bytes = count * sizeof(int);
  int* memory = nullptr;
  cudaStream_t stream = nullptr;
  require(cudaMalloc(&memory, bytes));
  require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  require(cudaMemsetAsync(memory, 0, bytes, stream));

  const auto values = kiln::device_view(memory, count);
  add_with_nvcc(values, 1, stream);
  kiln::launch(multiply, kiln::over(count).on(stream), values, 10);
  add_with_nvcc(values, 2, stream);
  kiln::launch("multiply", kiln::over(count).on(stream), values, 10);
  add_with_nvcc(values, 3, stream);

  std::vector<int> result(count);
  require(cudaMemcpyAsync(result.data(), memory, bytes, cudaMemcpyDeviceToHost, stream));
  require(cudaStreamSynchronize(stream));
  require(cudaStreamDestroy(stream));
  require(cudaFree(memory));
  return result;
}
