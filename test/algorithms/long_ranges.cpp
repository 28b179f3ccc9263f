// More than 2^32 elements.
// REQUIRES: gpu
// NOT-EMULATED: it needs billions of threads
// RUN: %kiln -O2 -Wall -Wextra -Werror %s %link -o %t && %run %t
#include "Inputs/samples.hpp"

int main() {
  constexpr index_t n = (index_t{1} << 32) + 100'003;
  const auto indices = std::views::iota(index_t{0}, n);
  const auto mixed = [](index_t i) { return static_cast<unsigned char>(i * 77 + (i >> 29)); };
  kiln::device_array<unsigned char> x(n), y(n);
  const auto count_where = [&](auto holds) { return kiln::count_if(indices, holds); };

  kiln::fill(x, 3);
  kiln::inclusive_scan(x, y);
  CHECK_EQ(count_where([&](index_t i) { return y(i) == static_cast<unsigned char>(3 * (i + 1)); }),
           n);
  CHECK_EQ(kiln::argmax(indices), n - 1);

  kiln::transform(indices, x, mixed);
  CHECK_EQ(kiln::copy_if(x, y, [](unsigned char) { return true; }), n);
  CHECK_EQ(count_where([&](index_t i) { return y(i) == mixed(i); }), n);

  auto totals = kiln::zeros<index_t>(2), keys = kiln::zeros<index_t>(2);
  const auto ones = indices | std::views::transform([](index_t) { return 1; });
  CHECK_EQ(kiln::reduce_by_key(indices | std::views::transform([](index_t i) { return i >> 32; }),
                               ones, keys, totals),
           2);
  CHECK_EQ(kiln::to_host(totals), std::vector<index_t>{index_t{1} << 32, 100'003});
  kiln::segmented_reduce(ones, kiln::to_device<index_t>({1, n - 2, n}), totals, 0);
  CHECK_EQ(kiln::to_host(totals), std::vector<index_t>{n - 3, 2});

  auto counts = kiln::zeros<index_t>(256), ends = kiln::zeros<index_t>(256);
  kiln::histogram(x, counts);
  kiln::inclusive_scan(counts, counts);
  CHECK_EQ(kiln::read_element(counts, 255), n);
  kiln::sort(x);
  kiln::upper_bound(x, std::views::iota(0, 256), ends);
  CHECK_EQ(kiln::to_host(ends), kiln::to_host(counts));
  CHECK_EQ(count_where([&](index_t i) { return i == 0 || x(i - 1) <= x(i); }), n);
  kiln::sort(y, std::less<>());
  CHECK_EQ(count_where([&](index_t i) { return x(i) == y(i); }), n);
}
