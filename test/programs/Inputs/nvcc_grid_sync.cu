#include <cooperative_groups.h>

namespace {

__global__ void rotate(int* values) {
  const auto grid = cooperative_groups::this_grid();
  const int next = values[(grid.thread_rank() + 1) % grid.size()];
  grid.sync();
  values[grid.thread_rank()] = next;
}

} // namespace

extern "C" int rotate_with_nvcc(int* values, int blocks, int threads) {
  void* arguments[] = {&values};
  return cudaLaunchCooperativeKernel(rotate, blocks, threads, arguments);
}
