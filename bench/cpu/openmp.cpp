// Kernels without barriers on the CPU back end, beside the same code in an OpenMP loop.

#include "harness/statistics.hpp"

#include <kiln/kiln.hpp>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <random>
#include <thread>

namespace {

using kiln::index_t;
using kiln::view;

constexpr index_t side = 4096;
constexpr index_t n = side * side;
constexpr int taps = 32;

float price(float spot, float strike) {
  const auto cdf = [](float x) { return 0.5f * std::erfc(-0.70710678f * x); };
  const float d1 = (std::log(spot / strike) + 0.065f) / 0.3f;
  return spot * cdf(d1) - 0.98f * strike * cdf(d1 - 0.3f);
}

[[kiln::kernel]] void triad(view<float> y, view<const float> a, view<const float> b) {
  if (const index_t i = kiln::grid(); i < y.size())
    y(i) = a(i) + 1.7f * b(i);
}
void triad_loop(float* y, const float* a, const float* b, index_t count) {
#pragma omp parallel for
  for (index_t i = 0; i < count; ++i)
    y[i] = a[i] + 1.7f * b[i];
}

[[kiln::kernel]] void options(view<float> y, view<const float> a, view<const float> b) {
  if (const index_t i = kiln::grid(); i < y.size())
    y(i) = price(a(i), b(i));
}
void options_loop(float* y, const float* a, const float* b, index_t count) {
#pragma omp parallel for
  for (index_t i = 0; i < count; ++i)
    y[i] = price(a[i], b[i]);
}

[[kiln::kernel]] void filter(view<float> y, view<const float> x, view<const float> weights) {
  if (const index_t i = kiln::grid(); i < y.size()) {
    float sum = 0;
    for (int k = 0; k < taps; ++k)
      sum += weights(k) * x(i + k);
    y(i) = sum;
  }
}
void filter_loop(float* y, const float* x, const float* weights, index_t count) {
#pragma omp parallel for
  for (index_t i = 0; i < count; ++i) {
    float sum = 0;
    for (int k = 0; k < taps; ++k)
      sum += weights[k] * x[i + k];
    y[i] = sum;
  }
}

[[kiln::kernel]] void jacobi(view<float, 2> next, view<const float, 2> u) {
  const auto [x, y] = kiln::grid<2>();
  if (x > 0 && y > 0 && x < u.shape(1) - 1 && y < u.shape(0) - 1)
    next(y, x) = 0.25f * (u(y - 1, x) + u(y + 1, x) + u(y, x - 1) + u(y, x + 1));
}
void jacobi_loop(float* next, const float* u, index_t width) {
#pragma omp parallel for
  for (index_t y = 1; y < width - 1; ++y)
    for (index_t i = y * width + 1; i < (y + 1) * width - 1; ++i)
      next[i] = 0.25f * (u[i - width] + u[i + width] + u[i - 1] + u[i + 1]);
}

std::vector<float> random_floats() {
  static std::mt19937 generator(1);
  std::vector<float> values(n + taps);
  for (float& value : values)
    value = std::uniform_real_distribution(1.f, 2.f)(generator);
  return values;
}

/// Times the two sides in turn. Each takes the address of its output.
template <class Kiln, class Loop>
void compare(const char* name, Kiln kiln_side, Loop loop_side) {
  const auto measure = [=](benchmark::State& state) {
    static std::vector<float> ours(n), theirs(n);
    const auto milliseconds = [](auto run, std::vector<float>& output) {
      // Not a value that any side computes, and the same for the border that Jacobi leaves.
      std::ranges::fill(output, -1e9f);
      // The other side's workers spin for a while before they sleep.
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      const auto start = std::chrono::steady_clock::now();
      run(output.data());
      return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start);
    };
    for (auto _ : state) {
      state.counters["kiln"] = milliseconds(kiln_side, ours).count();
      state.counters["openmp"] = milliseconds(loop_side, theirs).count();
      state.counters["speed"] = state.counters["openmp"] / state.counters["kiln"];
      state.SetIterationTime(state.counters["kiln"] / 1000);
      if (!std::ranges::equal(ours, theirs,
                              [](float a, float b) { return std::abs(a - b) < 1e-3f; }))
        state.SkipWithError("the two sides differ");
    }
  };
  bench::repeat(benchmark::RegisterBenchmark(name, measure)->Unit(benchmark::kMillisecond), 21);
}

} // namespace

int main(int argc, char** argv) {
  setenv("KILN_DEVICE", "cpu", /*overwrite=*/1);
  // By default OpenMP's workers spin for 200 ms, and would hold the cores through Kiln's turn.
  setenv("KMP_BLOCKTIME", "5", /*overwrite=*/1);
  benchmark::Initialize(&argc, argv);
  const std::vector<float> first = random_floats(), second = random_floats();
  const view<const float> a(first.data(), first.size()), b(second.data(), second.size());
  const auto compare_map = [&](const char* name, auto kernel, auto loop) {
    compare(
        name, [=](float* y) { kiln::launch(kernel, kiln::over(n), view<float>(y, n), a, b); },
        [=](float* y) { loop(y, a.data(), b.data(), n); });
  };
  compare_map("triad", triad, triad_loop);
  compare_map("black_scholes", options, options_loop);
  compare_map("filter", filter, filter_loop);
  compare(
      "jacobi",
      [=](float* y) {
        kiln::launch(jacobi, kiln::over(side, side), view<float, 2>(y, side, side),
                     view<const float, 2>(a.data(), side, side));
      },
      [=](float* y) { jacobi_loop(y, a.data(), side); });
  benchmark::RunSpecifiedBenchmarks();
}
