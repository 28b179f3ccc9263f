// The host's time for a warm launch with three arrays, beside a bare cuLaunchKernel.

#include "harness/allocations.hpp"
#include "harness/problem.hpp"
#include "harness/statistics.hpp"

#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>

#include <chrono>
#include <stdexcept>
#include <string>

namespace launch_overhead {

using namespace bench;

void plain(float* sum, const float* a, const float* b, index_t n);
void reference(double* sum, const float* a, const float* b);

[[kiln::kernel]] void kernel(kiln::view<float> sum, kiln::view<const float> a,
                             kiln::view<const float> b) {
  const index_t i = kiln::grid();
  if (i < sum.size())
    sum(i) = a(i) + b(i);
}

/// 64 overloads.
template <class Sum, class A, class B>
[[kiln::kernel(kiln::types<int, long, double, float>, kiln::types<int, long, double, float>,
               kiln::types<int, long, double, float>)]] void
add(kiln::view<Sum> sum, kiln::view<const A> a, kiln::view<const B> b) {
  const index_t i = kiln::grid();
  if (i < sum.size())
    sum(i) = static_cast<Sum>(a(i)) + static_cast<Sum>(b(i));
}

namespace {

constexpr index_t n = 256;
// Far fewer than the driver's queue holds, so that no launch waits for the device.
constexpr int launches_in_batch = 100;
constexpr int batches = 301;

struct way_to_launch {
  std::string name;
  problem::side launch;
};

problem::side through_driver(float* sum, const float* a, const float* b) {
  cudaFunction_t function = nullptr;
  check_cuda(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(plain)));
  void* address = nullptr;
  check_cuda(
      cudaGetDriverEntryPointByVersion("cuLaunchKernel", &address, 12000, cudaEnableLegacyStream));
  const auto launch_kernel = reinterpret_cast<PFN_cuLaunchKernel_v4000>(address);
  return [=, count = n](dims block) mutable {
    void* arguments[] = {&sum, &a, &b, &count};
    if (launch_kernel(function, 1, 1, 1, block.x, 1, 1, 0, nullptr, arguments, nullptr))
      throw std::runtime_error("cuLaunchKernel failed");
  };
}

std::vector<way_to_launch> prepare(problem& p) {
  const float* a = p.input<float>(n);
  const float* b = p.input<float>(n);
  const auto sum = p.output<float>(n);
  p.reference = [=] { launch_cuda(reference, cover(n, n), sum.expected, a, b); };
  p.compute_reference();

  const auto out = kiln::device_view(sum.data, n);
  const auto x = kiln::device_view(a, n);
  const auto y = kiln::device_view(b, n);
  const auto with_views = [=](const kiln::launch_config& config) {
    kiln::launch(kernel, config, out, x, y);
  };
  const auto by_name = [](auto... arrays) {
    return [=](dims block) {
      kiln::launch("launch_overhead::add", {.grid = 1, .block = block}, arrays...);
    };
  };
  std::vector<way_to_launch> ways = {
      {"cuLaunchKernel", through_driver(sum.data, a, b)},
      {"kiln::launch", [=](dims block) { with_views({.grid = 1, .block = block}); }},
      {"kiln::launch with over", [=](dims) { with_views(kiln::over(n)); }},
      {"kiln::launch by name among 64", by_name(out, x, y)},
      {"kiln::launch by name among 64 with any_view",
       by_name(kiln::any_view(out), kiln::any_view(x), kiln::any_view(y))},
  };
  for (const way_to_launch& way : ways) {
    p.check(way.launch, n);
    // The first launches are timed, to find out that they are short.
    for (int batch = 0; batch < 5; ++batch) {
      for (int i = 0; i < launches_in_batch; ++i)
        way.launch(n);
      kiln::synchronize();
    }
  }
  return ways;
}

/// Each repetition runs a batch of every way, and a different one goes first, so that drift in the
/// machine's speed touches all alike.
void measure(benchmark::State& state) try {
  static problem arrays;
  static const std::int64_t before_preparing = allocations_so_far();
  static std::vector<way_to_launch> ways = prepare(arrays);
  if (allocations_so_far() == before_preparing)
    throw std::logic_error("the count of allocations does not work");

  for (auto _ : state) {
    std::ranges::rotate(ways, ways.begin() + 1);
    std::chrono::duration<double> total{};
    for (const way_to_launch& way : ways) {
      kiln::synchronize();
      const std::int64_t earlier = allocations_so_far();
      const auto start = std::chrono::steady_clock::now();
      for (int i = 0; i < launches_in_batch; ++i)
        way.launch(n);
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
      const double allocations = allocations_so_far() - earlier;
      state.counters[way.name + "/microseconds"] = elapsed.count() * 1e6 / launches_in_batch;
      state.counters[way.name + "/allocations"] = allocations / launches_in_batch;
      total += elapsed;
    }
    state.SetIterationTime(total.count());
  }
} catch (const std::exception& error) {
  state.SkipWithError(error.what());
}

BENCHMARK(measure)->Name("launch")->Apply([](auto* entry) { repeat(entry, batches); });

} // namespace
} // namespace launch_overhead
