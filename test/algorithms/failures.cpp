// If an operation fails, the blocks that would wait for its result still end.
// RUN: %kiln -O2 -Wall -Wextra -Werror %s %link -o %t && %run %t
#include "Inputs/samples.hpp"

#include <cassert>

int main() {
  constexpr int n = 450'000;
  auto x = kiln::zeros<int>(n), y = kiln::zeros<int>(n);
  auto count = kiln::zeros<index_t>();
  const auto offsets = kiln::to_device({0, n});
  // No thread, one, some, or all.
  for (const int period : {0, 400'000, 50, 1}) {
    const auto input = std::views::iota(1, n + 1) | std::views::transform([=](int i) {
                         assert(period == 0 || i % period != 0);
                         return 1;
                       });
    const auto add = [=](int a, int b) {
      assert(period == 0 || a + b < period);
      return a + b;
    };
    const auto check = [&](auto start, int result) {
      kiln::fill(x, 1);
      start();
      if (period != 0)
        CHECK_THROWS(kiln::synchronize(), "period == 0");
      else
        CHECK_EQ(kiln::read_element(y, 0) + kiln::read_element(y, n - 1), result);
    };
    check([&] { kiln::inclusive_scan(input, y); }, n + 1);
    check([&] { kiln::inclusive_scan(x, y, add); }, n + 1);
    check([&] { kiln::unique_copy_into(count, input, y); }, n + 1);
    check([&] { kiln::reduce_by_key_into(count, std::views::iota(0, n), input, x, y); }, 2);
    check([&] { kiln::segmented_reduce(x, offsets, y.slice(kiln::range{0, 1}), 0, add); }, n + 1);
  }
}
