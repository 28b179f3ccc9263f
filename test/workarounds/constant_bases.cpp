// A reference may be to an element of a table or to one of a view.
// RUN: %sm_90 %s %link -o %t && %run %t
// RUN: not %sm_90 %without=constant-bases %may_crash -c %s -o %t.o
#include "Inputs/as_on_host.hpp"

constexpr int fallbacks[] = {-1, -2, -3};

[[gnu::always_inline]] inline const int& either(bool first, const int& a, const int& b) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the choice of addresses is the test
  return first ? a : b;
}

[[kiln::kernel]] void fill_gaps(kiln::view<int> y, kiln::view<const int> x,
                                kiln::view<const u8> is_gap) {
  const kiln::index_t i = kiln::grid();
  if (i < y.size())
    y(i) = either(is_gap(i), fallbacks[i % 3], either(i == 3, fallbacks[1], x(i)));
}

int main() {
  const std::vector<int> x = {10, 11, 12, 13, 14};
  const std::vector<u8> is_gap = {0, 1, 1, 0, 1};
  std::vector<int> y(5);
  kiln::launch(fill_gaps, kiln::over(5), kiln::out(y), kiln::in(x), kiln::in(is_gap));
  CHECK_EQ(y, std::vector{10, -2, -3, -2, -2});
}
