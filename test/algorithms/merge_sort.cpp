// Sorting by comparisons, merging and searching agree with the standard library.
// RUN: %kiln -O2 -Wall -Wextra -Werror -Wno-deprecated-declarations %s %link -o %t && %run %t
#include "Inputs/samples.hpp"

static bool by_last_digit(int a, int b) { return a % 10 < b % 10; }

static void numbers() {
  for (const index_t n : lengths(gpu_policy::merge(sizeof(int)), 5)) {
    std::vector<int> values = random_below<int>(n, 1'000'000);
    auto x = kiln::to_device(values);
    kiln::sort(x, by_last_digit);
    std::ranges::stable_sort(values, by_last_digit);
    CHECK_EQ(kiln::to_host(x), values);
  }
}

template <int Words>
static void records(index_t n) {
  auto values = generate(n, [] { return record<Words>::random(100); });
  auto x = kiln::to_device(values);
  kiln::sort(x);
  std::stable_sort(values.begin(), values.end());
  CHECK_EQ(kiln::to_host(x), values);
}

static void pairs() {
  for (const index_t n : lengths(gpu_policy::merge(16), 4)) {
    const std::vector<short> keys = random_below<short>(n, 50);
    std::vector<long> order(n);
    std::iota(order.begin(), order.end(), 0);
    auto x = kiln::to_device(keys);
    auto values = kiln::to_device(order);
    kiln::sort_by_key(x, values, std::greater<>());
    std::ranges::stable_sort(order, std::greater<>(), [&](long i) { return keys[i]; });
    CHECK_EQ(kiln::to_host(values), order);
    CHECK(std::ranges::is_sorted(kiln::to_host(x), std::greater<>()));
  }
}

static void merges_and_searches() {
  for (const index_t n : lengths(gpu_policy::merge(sizeof(int)), 5)) {
    for (const index_t share : {index_t{0}, n / 3, n}) {
      auto first = random_below<int>(share, 1000), second = random_below<int>(n - share, 1000);
      std::ranges::stable_sort(first, by_last_digit);
      std::ranges::stable_sort(second, by_last_digit);
      std::vector<int> expected(n);
      std::ranges::merge(first, second, expected.begin(), by_last_digit);
      auto out = kiln::zeros<int>(n);
      kiln::merge(kiln::to_device(first), kiln::to_device(second), out, by_last_digit);
      CHECK_EQ(kiln::to_host(out), expected);
    }

    std::vector<float> sorted = random_below<float>(n, 300);
    std::ranges::sort(sorted);
    const auto x = kiln::to_device(sorted);
    const auto needles = std::views::iota(-1, 302);
    std::vector<int> lower, upper;
    for (const int needle : needles) {
      lower.push_back(static_cast<int>(std::lower_bound(sorted.begin(), sorted.end(), needle) -
                                       sorted.begin()));
      upper.push_back(static_cast<int>(std::upper_bound(sorted.begin(), sorted.end(), needle) -
                                       sorted.begin()));
    }
    auto out = kiln::zeros<int>(needles.size());
    kiln::lower_bound(x, needles, out);
    CHECK_EQ(kiln::to_host(out), lower);
    kiln::upper_bound(x, needles, out);
    CHECK_EQ(kiln::to_host(out), upper);
  }
}

/// It must end, and touch nothing else.
static void no_order() {
  for (const unsigned chance : {0U, 7U, 16U}) {
    constexpr index_t n = 40'001;
    auto values = random_below<unsigned>(n + 2, 1 << 30);
    values.front() = values.back() = 1U << 31;
    auto x = kiln::to_device(values);
    kiln::sort(x.slice(kiln::range{1, n + 1}), [=](unsigned a, unsigned b) {
      return (a * 2654435761U + b * 40503U) >> 28 < chance;
    });
    const std::vector<unsigned> after = kiln::to_host(x);
    CHECK_EQ(after.front(), 1U << 31);
    CHECK_EQ(after.back(), 1U << 31);
    CHECK_EQ(std::ranges::count(after, 1U << 31), 2);
  }
}

int main() {
  numbers();
  records<3>(9'000);
  records<128>(700);
  pairs();
  merges_and_searches();
  no_order();
}
