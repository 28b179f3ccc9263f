// Loops with a step that is known only at run time visit the same elements in the same order once
// they are unrolled, also where the index comes near the end of its type or wraps round.
// RUN: %kiln -O2 %s %link -o %t && %run %t

#include <kiln/kiln.hpp>

#include "check.hpp"

#include <climits>
#include <vector>

template <class Index>
struct loop {
  Index first, stop, step;
};

template <class Index>
unsigned fingerprint(loop<Index> bounds, const unsigned* table) {
  unsigned hash = 1, previous = 2;
  for (Index i = bounds.first; i < bounds.stop; i += bounds.step) {
    const unsigned next = hash * 31 + previous + table[i & 3] + i;
    previous = hash;
    hash = next;
  }
  return hash ^ previous;
}

template <class Index>
[[kiln::kernel]] void run(kiln::view<unsigned> hashes, kiln::view<const loop<Index>> loops,
                          kiln::view<const unsigned> table) {
  if (const kiln::index_t i = kiln::grid(); i < loops.size())
    hashes(i) = fingerprint(loops(i), table.data());
}

template <class Index>
void check_loops(std::vector<loop<Index>> loops) {
  for (Index stop = 0; stop < 40; ++stop)
    for (const Index step : {1, 3, 4, 13})
      loops.push_back({2, stop, step});
  const std::vector<unsigned> table = {5, 7, 11, 13};
  std::vector<unsigned> hashes(loops.size()), expected;
  for (const loop<Index>& each : loops)
    expected.push_back(fingerprint(each, table.data()));
  kiln::launch(run<Index>, kiln::over(loops.size()), kiln::out(hashes), kiln::in(loops),
               kiln::in(table));
  CHECK_EQ(hashes, expected);
}

int main() {
  check_loops<int>({{INT_MIN, INT_MIN + 5, 4}, {INT_MIN, 0, INT_MAX / 2}, {-9, 1, INT_MAX - 9}});
  check_loops<unsigned>({{9, 10, -1U}, {0, 0xa0000000, 0x60000000}, {-99U, -9U, 9}});
  check_loops<kiln::index_t>({{-20, -3, 2}, {0, INT64_MAX / 2, INT64_MAX / 16}});
}
