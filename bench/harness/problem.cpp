// Checks, tunes and times the sides of a problem.

#include "harness/problem.hpp"
#include "harness/statistics.hpp"

#include <cuda_runtime_api.h>

#include <limits>
#include <optional>
#include <stdexcept>
#include <string>

namespace bench {
namespace {

constexpr int tuning_runs = 3;
constexpr int timed_runs = 21;

std::string to_string(dims block) {
  return std::to_string(block.x) + (block.y > 1 ? "x" + std::to_string(block.y) : "");
}

dims best_block(problem& subject, const problem::side& run) {
  dims best;
  double least = std::numeric_limits<double>::infinity();
  for (const dims block : subject.blocks) {
    subject.check(run, block);
    for (int i = 0; i < tuning_runs; ++i) {
      if (const double seconds = seconds_on_device(run, block); seconds < least) {
        least = seconds;
        best = block;
      }
    }
  }
  // Each run is two launches, and Kiln's runtime has 30 to choose a variant.
  for (int i = 0; i < 15; ++i)
    seconds_on_device(run, best);
  return best;
}

/// The sides of a problem run one after another, so only its arrays need to be in memory.
problem& load(void (*describe)(problem&)) {
  static void (*loaded)(problem&) = nullptr;
  static problem current;
  if (loaded != describe) {
    loaded = nullptr;
    current = {};
    describe(current);
    current.compute_reference();
    loaded = describe;
  }
  return current;
}

void register_side(const std::string& name, void (*describe)(problem&),
                   problem::side problem::* side) {
  const auto measure = [=, block = std::optional<dims>()](benchmark::State& state) mutable {
    try {
      problem& subject = load(describe);
      if (!block)
        block = best_block(subject, subject.*side);
      state.SetLabel(to_string(*block));
      for (auto _ : state)
        state.SetIterationTime(seconds_on_device(subject.*side, *block));
    } catch (const std::exception& error) {
      state.SkipWithError(error.what());
    }
  };
  repeat(benchmark::RegisterBenchmark(name.c_str(), measure)->Unit(benchmark::kMillisecond),
         timed_runs);
}

} // namespace

double seconds_on_device(const problem::side& run, dims block) {
  const auto launch = [&] { run(block); };
  return seconds_after(launch, launch);
}

void check_cuda(int status) {
  if (status != cudaSuccess)
    throw std::runtime_error(cudaGetErrorString(static_cast<cudaError_t>(status)));
}

void launch_cuda(const void* kernel, const kiln::launch_config& config, void** arguments) {
  const auto native = [](dims size) { return dim3(size.x, size.y, size.z); };
  check_cuda(cudaLaunchKernel(kernel, native(config.grid), native(config.block), arguments,
                              config.shared_bytes, config.stream.native_handle()));
}

void* problem::allocate(std::size_t bytes) {
  void* data = nullptr;
  check_cuda(cudaMalloc(&data, bytes));
  memory_.emplace_back(data, cudaFree);
  return data;
}

// All ones is a NaN in every floating type.
void problem::poison(void* data, std::size_t bytes) { check_cuda(cudaMemset(data, 0xff, bytes)); }

void problem::reset_outputs() {
  for (const auto& reset : resets_)
    reset();
}

void problem::compute_reference() {
  if (comparisons_.empty())
    throw std::logic_error("the problem has no output to check");
  reset_outputs();
  reference();
}

void problem::check(const side& run, dims block) {
  reset_outputs();
  run(block);
  for (const auto& compare : comparisons_)
    if (const index_t wrong = compare(tolerance))
      throw std::runtime_error(std::to_string(wrong) + " elements are wrong with blocks of " +
                               to_string(block));
}

registration::registration(const char* name, void (*describe)(problem&)) {
  register_side(std::string(name) + "/kiln", describe, &problem::kiln);
  register_side(std::string(name) + "/plain", describe, &problem::plain);
  register_side(std::string(name) + "/tuned", describe, &problem::tuned);
}

} // namespace bench
