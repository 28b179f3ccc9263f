// The algorithms on the CPU back end, beside the standard library's parallel ones on oneTBB.

#include <kiln/algorithm.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <execution>
#include <numeric>
#include <random>
#include <ranges>
#include <vector>

namespace {

constexpr kiln::index_t n = 1 << 24;

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

/// Both sides take turns on `out`, which starts as a copy of `start`. They must leave the same.
bool compare(const char* name, const std::vector<unsigned>& start, std::vector<unsigned>& out,
             auto ours, auto theirs) {
  const auto milliseconds = [&](auto run) {
    std::ranges::copy(start, out.begin());
    const auto begin = std::chrono::steady_clock::now();
    run();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - begin)
        .count();
  };
  std::vector<double> own, standard;
  bool is_same = true;
  for (int round = 0; round < 7; ++round) {
    standard.push_back(milliseconds(theirs));
    const std::vector<unsigned> expected(out.begin(), out.end());
    own.push_back(milliseconds(ours));
    is_same &= out == expected;
  }
  std::printf("| %s | %.1f | %.1f | %.2f%s |\n", name, median(own), median(standard),
              median(standard) / median(own), is_same ? "" : " WRONG");
  return is_same;
}

} // namespace

int main() try {
  setenv("KILN_DEVICE", "cpu", 1);
  std::mt19937 generator(1);
  std::vector<unsigned> random(n), runs(n), result(n);
  std::ranges::generate(random, std::ref(generator));
  std::ranges::generate(runs, [i = 0U]() mutable { return i++ / 37; });
  std::vector<unsigned> halves = random;
  std::sort(halves.begin(), halves.begin() + n / 2);
  std::sort(halves.begin() + n / 2, halves.end());

  // The CPU back end's kernels can use the host's memory.
  using flat = kiln::view<unsigned, 1, kiln::c_order>;
  const flat x(random.data(), n), repeats(runs.data(), n), out(result.data(), n);
  const flat low(halves.data(), n / 2), high(halves.data() + n / 2, n / 2);
  const auto square = [](unsigned each) { return each * each; };
  const auto is_odd = [](unsigned each) { return each % 2 != 0; };
  const auto less = [](unsigned a, unsigned b) { return a < b; };
  constexpr auto& par = std::execution::par;

  std::puts("| 2^24 elements | Kiln, ms | `std::execution::par`, ms | Against it |\n| --- | --- | "
            "--- | --- |");
  bool is_right = true;
  const auto row = [&](const char* name, auto ours, auto theirs) {
    is_right &= compare(name, random, result, ours, theirs);
  };
  row("fill", [&] { kiln::fill(out, 7); }, [&] { std::fill(par, out.begin(), out.end(), 7); });
  row(
      "transform", [&] { kiln::transform(x, out, square); },
      [&] { std::transform(par, x.begin(), x.end(), out.begin(), square); });
  row(
      "reduce, transformed",
      [&] { out[0] = kiln::reduce(x | std::views::transform(square), 0U, std::plus<>()); },
      [&] { out[0] = std::transform_reduce(par, x.begin(), x.end(), 0U, std::plus<>(), square); });
  row(
      "count_if", [&] { out[0] = kiln::count_if(x, is_odd); },
      [&] { out[0] = std::count_if(par, x.begin(), x.end(), is_odd); });
  row(
      "argmin", [&] { out[0] = kiln::argmin(x); },
      [&] { out[0] = std::min_element(par, x.begin(), x.end()) - x.begin(); });
  row(
      "inclusive_scan", [&] { kiln::inclusive_scan(x, out); },
      [&] { std::inclusive_scan(par, x.begin(), x.end(), out.begin()); });
  row(
      "copy_if", [&] { kiln::copy_if(x, out, is_odd); },
      [&] { std::copy_if(par, x.begin(), x.end(), out.begin(), is_odd); });
  row(
      "unique_copy", [&] { kiln::unique_copy(repeats, out); },
      [&] { std::unique_copy(par, repeats.begin(), repeats.end(), out.begin()); });
  row(
      "merge", [&] { kiln::merge(low, high, out); },
      [&] { std::merge(par, low.begin(), low.end(), high.begin(), high.end(), out.begin()); });
  row("sort", [&] { kiln::sort(out); }, [&] { std::stable_sort(par, out.begin(), out.end()); });
  row(
      "sort with a comparison", [&] { kiln::sort(out, less); },
      [&] { std::stable_sort(par, out.begin(), out.end(), less); });
  return is_right ? 0 : 1;
} catch (const kiln::error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
