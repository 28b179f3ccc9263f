// Every algorithm fits in shared memory with elements of any size that it takes.
// RUN: %kiln -O1 -fplugin-arg-kiln-arch=sm_75 %s %link -o %t && %run %t
#include "Inputs/samples.hpp"

template <int Words>
static void check_size() {
  using item = record<Words>;
  constexpr index_t n = 1500;
  const auto larger = [](const item& a, const item& b) { return a < b ? b : a; };
  const auto values = generate(n, [] { return item::random(1000); });
  const item largest = *std::max_element(values.begin(), values.end());
  auto x = kiln::to_device(values);
  auto y = kiln::zeros<item>(n), z = kiln::zeros<item>(n);

  kiln::inclusive_scan(x, y, larger);
  CHECK_EQ(kiln::read_element(y, n - 1), largest);
  CHECK_EQ(kiln::read_element(x, kiln::argmax(x)), largest);
  CHECK_EQ(kiln::reduce_by_key(z, x, kiln::zeros<item>(1), y, larger), 1);
  CHECK_EQ(kiln::read_element(y, 0), largest);
  kiln::segmented_reduce(x, kiln::to_device({0L, n}), z.slice(kiln::range{0, 1}), values[0],
                         larger);
  CHECK_EQ(kiln::read_element(z, 0), largest);
  kiln::sort(x);
  CHECK_EQ(kiln::read_element(x, n - 1).key, largest.key);
  if constexpr (Words <= 24) {
    auto keys = kiln::zeros<int>(n);
    kiln::transform(std::views::iota(0L, n), keys, std::negate<>());
    kiln::sort_by_key(keys, x);
    CHECK_EQ(kiln::read_element(x, 0).key, largest.key);
  }
}

int main() {
  check_size<9>();
  check_size<15>();
  check_size<24>();
  check_size<128>();
}
