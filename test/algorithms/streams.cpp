// Algorithms run in a stream's order, in graphs, and in the caller's scratch memory.
// RUN: %kiln -O2 -Wall -Wextra -Werror %s %link -o %t && %run %t
#include "Inputs/samples.hpp"

#include <kiln/graph.hpp>

constexpr index_t n = 50'000;

struct pipeline {
  void run(const kiln::workspace& where) {
    kiln::sort(keys, kiln::descending, where);
    kiln::unique_copy_into(counts.slice(kiln::range{0}), keys, distinct, where);
    kiln::inclusive_scan(keys, sums, {}, where);
    kiln::sort(keys, std::less<>(), where);
    kiln::argmax_into(counts.slice(kiln::range{1}), keys, {}, where);
    kiln::reduce_into(counts.slice(2), keys.view() | std::views::reverse, 0, std::plus<>(), where);
  }

  template <class Start>
  void check(Start start) {
    std::vector<int> values = random_below<int>(n, 1000 + generator() % 1000);
    kiln::copy(values, keys);
    start();
    std::ranges::sort(values);
    const int total = std::accumulate(values.begin(), values.end(), 0);
    CHECK_EQ(kiln::to_host(keys), values);
    CHECK_EQ(kiln::read_element(sums, n - 1), total);
    const index_t largest = std::ranges::max_element(values) - values.begin();
    CHECK_EQ(kiln::to_host(counts),
             std::vector<index_t>{std::unique(values.begin(), values.end()) - values.begin(),
                                  largest, total});
  }

  kiln::device_array<int> keys{n}, distinct{n}, sums{n};
  kiln::device_array<index_t> counts{3};
};

int main() {
  pipeline work;
  const kiln::stream stream;
  work.check([&] { work.run(stream); });

  const std::vector<int> before = kiln::to_host(work.keys);
  const std::size_t bytes = kiln::scratch_bytes([&](const kiln::workspace& where) {
    work.run(where);
    kiln::fill(work.keys, 0, where);
    kiln::count_if(work.keys, [](int) { return true; }, where);
  });
  CHECK_EQ(kiln::to_host(work.keys), before);
  CHECK(bytes > n * sizeof(int) && bytes < 2 * n * sizeof(int));
  // It need be neither aligned nor clean.
  kiln::device_array<std::byte> memory(bytes + 1);
  kiln::fill(memory, std::byte{0xff});
  const kiln::workspace own(memory.view() + 1, stream);
  work.check([&] { work.run(own); });

  for (const bool has_own : {false, true}) {
    const kiln::graph recorded = kiln::capture(stream, [&] { work.run(has_own ? own : stream); });
    for (int replay = 0; replay < 2; ++replay)
      work.check([&] { recorded.launch(); });
  }
  CHECK_THROWS(kiln::capture(stream, [&] { kiln::argmax(work.keys, {}, stream); }), "argmax",
               "capture");
}
