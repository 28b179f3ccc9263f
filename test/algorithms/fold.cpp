// `reduce`, `count_if`, `argmin`, `argmax` and `histogram` agree with the standard library.
// RUN: %kiln -O2 -Wall -Wextra -Werror %s %link -o %t && %run %t
#include "Inputs/samples.hpp"

static long square(int x) { return long{x} * x; }

static void folds() {
  for (const index_t n : lengths(gpu_policy::fold(sizeof(int)), 9)) {
    const std::vector<int> values = random_below<int>(n, 1000);
    const auto x = kiln::to_device(values);
    const auto is_small = [](int value) { return value < 300; };
    CHECK_EQ(
        kiln::reduce(x.view() | std::views::transform(kiln::operation<square>), 1, std::plus<>()),
        std::transform_reduce(values.begin(), values.end(), 1L, std::plus<>(), square));
    CHECK_EQ(kiln::count_if(x, is_small), std::ranges::count_if(values, is_small));
    if (n == 0)
      continue;
    CHECK_EQ(kiln::argmin(x), std::ranges::min_element(values) - values.begin());
    auto position = kiln::zeros<index_t>(1);
    kiln::argmax_into(position, x);
    CHECK_EQ(kiln::read_element(position, 0), std::ranges::max_element(values) - values.begin());
  }
  for (const index_t n : lengths(gpu_policy::fold(sizeof(affine<unsigned>)), 300)) {
    const auto maps = random_maps<unsigned>(n);
    const auto x = kiln::to_device(maps);
    CHECK_EQ(kiln::reduce(x.view() | std::views::reverse, affine(3U, 4U), compose<unsigned>),
             std::accumulate(maps.rbegin(), maps.rend(), affine(3U, 4U), compose<unsigned>));
  }
  // So long that a warp takes several tiles.
  const long n = check::is_emulated() ? 3'200'000 : 100'000'007;
  auto total = kiln::zeros<std::pair<long, long>>();
  kiln::reduce_into(
      total,
      std::views::iota(0L, n) | std::views::transform([](long i) { return std::pair(i, 1L); }),
      std::pair(0L, 0L),
      [](auto a, auto b) { return std::pair(a.first + b.first, a.second + b.second); });
  CHECK_EQ(kiln::read_element(total), std::pair(n * (n - 1) / 2, n));
}

static void nans_come_last() {
  const auto x = kiln::to_device({__builtin_nanf(""), 2.f, -0.f, 0.f, __builtin_nanf("")});
  CHECK_EQ(kiln::argmin(x), 2);
  CHECK_EQ(kiln::argmax(x), 0);
  CHECK_THROWS(kiln::argmin(x.slice(kiln::range{0, 0})),
               "kiln::argmin: 'in' has 0 elements, but needs at least 1");
}

template <class Bin, class Count>
static void histograms(index_t size) {
  for (const index_t n : lengths(gpu_policy::count(sizeof(Bin)), size == 200 ? 40 : 2)) {
    const auto bins = generate(n, [=] { return static_cast<Bin>(generator() % (size + 20) - 10); });
    std::vector<Count> expected(size + 2, 9);
    std::fill(expected.begin() + 1, expected.end() - 1, 0);
    for (const Bin bin : bins)
      if (std::cmp_greater_equal(bin, 0) && std::cmp_less(bin, size))
        ++expected[bin + 1];
    auto counts = kiln::to_device(std::vector<Count>(size + 2, 9));
    kiln::histogram(kiln::to_device(bins), counts.slice(kiln::range{1, size + 1}));
    CHECK_EQ(kiln::to_host(counts), expected);
  }
}

int main() {
  folds();
  nans_come_last();
  histograms<unsigned char, unsigned>(200);
  histograms<signed char, int>(300);
  for (const index_t size : {0, 1, 257, 8192, 8193, 70'000})
    histograms<int, long>(size);
}
