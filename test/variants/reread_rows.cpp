// A thread that walks along its own row in each round of an outer loop gets `deep` at any size.
// RUN: %kiln -O2 %s %link -o %t && %run %t
// RUN: %run_device KILN_LOG=launch KILN_TUNING=off %t 2>&1 | FileCheck %s
// CHECK: launch best_match{{.*}}: deep
#include "check.hpp"

#include <kiln/kiln.hpp>

[[kiln::kernel]] void best_match(int* out, const int* rows, const int* patterns, int n, int count,
                                 int width) {
  const int i = static_cast<int>(kiln::grid());
  if (i >= n)
    return;
  int best = 0;
  for (int p = 0; p < count; ++p) {
    int score = 0;
    for (int k = 0; k < width; ++k)
      score += rows[i * width + k] * patterns[p * width + k];
    best = score > best ? score : best;
  }
  out[i] = best;
}

int main() {
  constexpr int n = 70'000, count = 5, width = 3;
  std::vector<int> rows(std::size_t{n} * width), expected(n);
  for (std::size_t k = 0; k < rows.size(); ++k) {
    rows[k] = static_cast<int>(k % 101);
    expected[k / width] += 2 * rows[k];
  }
  // It is not aligned, so threads are not merged.
  auto out = kiln::zeros<int>(n + 1);
  const auto x = kiln::to_device(rows),
             patterns = kiln::to_device({1, 0, 1, 2, 2, 2, 0, 1, 0, 2, 1, 2, 1, 1, 1});
  kiln::launch(best_match, {.grid = n / 256 + 1, .block = 256}, out.data() + 1, x.data(),
               patterns.data(), n, count, width);
  CHECK_EQ(kiln::to_host(out.view() + 1), expected);
}
