// Scans agree with the standard library's, and give the same bits in every run.
// RUN: %kiln -O2 -Wall -Wextra -Werror %s %link -o %t && %run %t
#include "Inputs/samples.hpp"

template <class T>
static void sums(index_t tiles) {
  for (const index_t n : lengths(gpu_policy::scan(sizeof(T)), tiles)) {
    const std::vector<T> values = random_below<T>(n, UINT64_MAX);
    std::vector<T> expected = values;
    auto x = kiln::to_device(values);
    auto y = kiln::zeros<T>(n);
    std::inclusive_scan(values.begin(), values.end(), expected.begin());
    kiln::inclusive_scan(x, y);
    CHECK_EQ(kiln::to_host(y), expected);
    std::exclusive_scan(values.begin(), values.end(), expected.begin(), T{5});
    kiln::exclusive_scan(x, x, 5);
    CHECK_EQ(kiln::to_host(x), expected);
  }
}

static void in_order() {
  using map = affine<unsigned long>;
  for (const index_t n : lengths(gpu_policy::scan(sizeof(map)), 100)) {
    const std::vector<map> values = random_maps<unsigned long>(n);
    std::vector<map> expected = values;
    auto x = kiln::to_device(values);
    kiln::device_array<map> y(n);
    std::exclusive_scan(values.begin(), values.end(), expected.begin(), map(3, 4),
                        compose<unsigned long>);
    kiln::exclusive_scan(x, y, map(3, 4), compose<unsigned long>);
    CHECK_EQ(download(y, values), expected);
    std::inclusive_scan(values.begin(), values.end(), expected.begin(), compose<unsigned long>);
    kiln::inclusive_scan(x, x, compose<unsigned long>);
    CHECK_EQ(download(x, values), expected);
  }
}

/// Their tiles are small, so there are more groups than a warp sees at once.
static void large_elements() {
  using big = record<32>;
  const auto later_if_larger = [](const big& a, const big& b) { return a < b ? b : a; };
  const auto values = generate(70'000, [key = 0UL]() mutable { return big::random(++key); });
  std::vector<big> expected = values;
  std::inclusive_scan(values.begin(), values.end(), expected.begin(), later_if_larger);
  auto x = kiln::to_device(values);
  kiln::inclusive_scan(x, x, later_if_larger);
  CHECK_EQ(kiln::to_host(x), expected);
}

/// Only neighbours are combined, and nothing from beyond the end.
static void only_neighbours() {
  struct interval {
    int begin, end;
  };
  for (const index_t n : lengths(gpu_policy::scan(sizeof(interval)))) {
    auto out = kiln::zeros<interval>(n);
    auto mistakes = kiln::zeros<int>(1);
    kiln::inclusive_scan(std::views::iota(0, static_cast<int>(n)) |
                             std::views::transform([](int i) { return interval{i, i + 1}; }),
                         out, [&](interval a, interval b) {
                           if (a.end != b.begin)
                             kiln::atomic::add(mistakes(0), 1);
                           return interval{a.begin, b.end};
                         });
    CHECK_EQ(kiln::read_element(mistakes, 0), 0);
    CHECK(n == 0 || kiln::read_element(out, n - 1).end == n);
  }
}

static void same_bits() {
  const index_t n = check::is_emulated() ? 600'000 : 1 << 24;
  std::normal_distribution<float> normal(0, 100);
  const auto values = generate(n, [&] { return normal(generator); });
  const auto x = kiln::to_device(values);
  auto y = kiln::zeros<float>(n);
  kiln::inclusive_scan(x, y);
  const std::vector<float> first = kiln::to_host(y);
  CHECK_NEAR(first.back(), std::accumulate(values.begin(), values.end(), 0.), 20);
  for (int run = 0; run < (check::is_emulated() ? 2 : 10); ++run) {
    kiln::inclusive_scan(x, y);
    CHECK_EQ(kiln::to_host(y), first);
  }
}

/// The running value has the output's type, unless that would lose more.
static void result_types() {
  auto wide = kiln::zeros<int>(3);
  kiln::inclusive_scan(kiln::to_device<unsigned char>({200, 200, 200}), wide);
  CHECK_EQ(kiln::to_host(wide), std::vector{200, 400, 600});
  kiln::inclusive_scan(kiln::to_device({.75, .75, .75}), wide);
  CHECK_EQ(kiln::to_host(wide), std::vector{0, 1, 2});
  auto sums = kiln::zeros<float>(4);
  kiln::exclusive_scan(kiln::to_device({1e8f, 1.f, -1e8f, 0.f}), sums, 0.);
  CHECK_EQ(kiln::read_element(sums, 3), 1.f);
}

int main() {
  sums<unsigned>(70);
  sums<unsigned char>(3);
  sums<unsigned long>(33);
  in_order();
  large_elements();
  only_neighbours();
  same_bits();
  result_types();
}
