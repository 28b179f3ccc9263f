// Times each algorithm beside CUB's, checks that both give the same, and prints a table.
// Usage: kiln_bench_algorithms [LOG2_OF_LENGTH...]

#include "cases.hpp"
#include "harness/timing.hpp"

#include <kiln/algorithm.hpp>
#include <kiln/random.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace bench {
namespace {

struct row {
  algorithm which;
  const char* name;
  bool is_in_mean = true;
};

constexpr row rows[] = {
    {algorithm::sum_32, "inclusive sum"},
    {algorithm::functor_32, "scan with a functor"},
    {algorithm::sum_64, "sum of 64 bits"},
    {algorithm::select_half, "select half"},
    {algorithm::unique, "unique, runs of 37"},
    {algorithm::reduce_by_key, "reduce by key, runs of 37"},
    {algorithm::segmented_sum, "segmented sum, 256 each"},
    {algorithm::histogram, "histogram of bytes"},
    {algorithm::radix_32, "radix sort"},
    {algorithm::radix_pairs, "radix sort with values"},
    {algorithm::radix_64, "radix sort of 64 bits"},
    {algorithm::merge_sort, "merge sort"},
    {algorithm::sum_float, "sum of `float`", false},
    {algorithm::sum_of_squares, "sum of squares, transformed", false},
};

class experiment {
public:
  explicit experiment(index_t n)
      : n_(n), in_(2 * n), other_in_(2 * n), out_(2 * n), other_out_(2 * n), expected_(4 * n),
        scratch_(10 * n + (1 << 20)) {}

  /// The median, in milliseconds.
  double time(algorithm which, void (*run)(algorithm, const operands&), bool uses_pool = false) {
    const operands on = {n_,
                         in_.data(),
                         other_in_.data(),
                         out_.data(),
                         other_out_.data(),
                         count_.data(),
                         uses_pool ? nullptr : scratch_.data(),
                         scratch_.size_bytes()};
    std::vector<double> times(n_ > 1 << 24 ? 9 : 101);
    for (double& each : times)
      each = 1000 * seconds_after([&] { reset(which); }, [&] { run(which, on); });
    std::ranges::sort(times);
    return times[times.size() / 2];
  }

  void remember_results() {
    kiln::transform(kiln::zip(out_, other_out_), results(), [](auto both) { return both; });
    expected_count_ = kiln::read_element(count_, 0);
  }

  bool has_same_results() {
    const auto differs = [](auto a, auto b) { return a != b; };
    return kiln::count_if(kiln::zip(kiln::zip(out_, other_out_), results()), differs) == 0 &&
           kiln::read_element(count_, 0) == expected_count_;
  }

private:
  kiln::zip_view<kiln::view<unsigned>, kiln::view<unsigned>> results() {
    return kiln::zip(expected_.slice(kiln::range{0, 2 * n_}), expected_.slice(kiln::range{2 * n_}));
  }

  /// The floats are -1, 0 and 1, whose sums are exact in any order.
  void reset(algorithm which) {
    kiln::parallel_for(2 * n_, [this, which](index_t i) {
      kiln::philox4x32 generator(1, i);
      const unsigned first = generator(), second = generator();
      const bool has_runs = which == algorithm::unique || which == algorithm::reduce_by_key;
      const bool sorts = which >= algorithm::radix_32 && which <= algorithm::merge_sort;
      in_(i) = has_runs ? static_cast<unsigned>(i / 37)
               : which == algorithm::sum_float
                   ? __builtin_bit_cast(unsigned, static_cast<float>(first % 3) - 1)
                   : first;
      other_in_(i) =
          which == algorithm::segmented_sum ? static_cast<unsigned>(i) * segment_length : second;
      out_(i) = sorts ? first : 0;
      other_out_(i) = sorts ? second : 0;
      if (i == 0)
        count_(0) = 0;
    });
  }

  index_t n_;
  kiln::device_array<unsigned> in_, other_in_, out_, other_out_, expected_;
  kiln::device_array<std::byte> scratch_;
  kiln::device_array<index_t> count_ = kiln::empty<index_t>(1);
  index_t expected_count_ = 0;
};

bool compare(int bits) {
  experiment trial(index_t{1} << bits);
  std::printf("\n| 2^%d elements | Kiln, ms | with the pool's scratch | CUB, ms | Against CUB |\n| "
              "--- | --- | --- | --- | --- |\n",
              bits);
  bool is_right = true;
  double logs = 0, count = 0;
  for (const auto& [which, name, is_in_mean] : rows) {
    const double cub = trial.time(which, run_cub);
    trial.remember_results();
    const double pooled = trial.time(which, run_kiln, true), own = trial.time(which, run_kiln);
    const bool is_same = trial.has_same_results();
    std::printf("| %s | %.4f | %.4f | %.4f | %.2f%s |\n", name, own, pooled, cub, cub / own,
                is_same ? "" : " WRONG");
    is_right &= is_same;
    logs += is_in_mean ? std::log(cub / own) : 0;
    count += is_in_mean;
  }
  std::printf("| **geometric mean**, without the last two | | | | **%.2f** |\n",
              std::exp(logs / count));
  return is_right;
}

} // namespace
} // namespace bench

int main(int argc, char** argv) try {
  std::vector<long> sizes;
  for (int i = 1; i < argc; ++i)
    sizes.push_back(std::strtol(argv[i], nullptr, 10));
  if (sizes.empty())
    sizes = {28, 20, 16};
  if (std::ranges::min(sizes) < 8 || std::ranges::max(sizes) > 30) {
    std::fputs("Usage: kiln_bench_algorithms [LOG2_OF_LENGTH...], each from 8 to 30\n", stderr);
    return 2;
  }
  std::printf("%s\n", kiln::properties().name);
  bool is_right = true;
  for (const long bits : sizes)
    is_right &= bench::compare(static_cast<int>(bits));
  return is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
