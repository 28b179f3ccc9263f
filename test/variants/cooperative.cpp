// RUN: %kiln -O2 %s %link -o %t && %run_device KILN_LOG=launch KILN_VARIANTS=eager %t
// Merged threads meet at the grid's barrier, and then see what other blocks wrote before it.

#include "Inputs/twins.hpp"

using kiln::index_t;
using kiln::view;
using word = std::uint32_t;

/// Each element reads one that belongs to a distant block.
void mix(view<word> a, view<word> b, int rounds) {
  const index_t n = a.size();
  for (; rounds > 0; --rounds) {
    for (index_t i = kiln::grid(); i < n; i += kiln::gridsize())
      b(i) = 3 * a(i) + a(n - 1);
    kiln::this_grid().sync();
    for (index_t i = kiln::grid(); i < n; i += kiln::gridsize())
      a(i) = b(i) ^ b(0);
    kiln::this_grid().sync();
  }
}

void normalise(view<word> x, view<word> totals) {
  word sum = 0;
  for (index_t i = kiln::grid(); i < x.size(); i += kiln::gridsize())
    sum += x(i);
  sum = kiln::block_reduce(sum, [](word a, word b) { return a + b; });
  if (kiln::thread_idx().x == 0)
    kiln::atomic::add(totals(0), sum);
  kiln::this_grid().sync();
  for (index_t i = kiln::grid(); i < x.size(); i += kiln::gridsize())
    x(i) -= totals(0);
}

int main() {
  twins test;
  for (int round = 0; round < 20; ++round) {
    const index_t n = test.between(1, 3000), first = test.one_of({0, 0, 0, 1});
    const kiln::launch_config config{test.between(1, 4), test.one_of({32, 128, 256})};
    test.compare<mix>("mix", config, [&](std::uint8_t* m, auto launch) {
      launch(vector_at<word>(m, first, n), vector_at<word>(m, 4096, n), 3);
    });
    test.compare<normalise>("normalise", config, [&](std::uint8_t* m, auto launch) {
      launch(vector_at<word>(m, first, n), vector_at<word>(m, 4096, 1));
    });
  }
  test.expect("mix", {"merged", "deep"});
  test.expect("normalise", {"merged", "deep"});
}
