// The driver's copy of a gibibyte, which is what the memory-bound kernels are held against.

#include "harness/problem.hpp"
#include "harness/statistics.hpp"

#include <cuda_runtime_api.h>

namespace copy_bandwidth {

using namespace bench;

void measure(benchmark::State& state) {
  constexpr index_t n = floats_in_gibibyte;
  problem arrays;
  const float* from = arrays.input<float>(n);
  float* to = arrays.scratch<float>(n);
  const auto copy = [=](dims) {
    check_cuda(cudaMemcpyAsync(to, from, n * sizeof(float), cudaMemcpyDeviceToDevice));
  };
  for (auto _ : state)
    state.SetIterationTime(seconds_on_device(copy, {}));
}

BENCHMARK(measure)->Name("copy")->Unit(benchmark::kMillisecond)->Apply([](auto* entry) {
  repeat(entry, 21);
});

} // namespace copy_bandwidth
