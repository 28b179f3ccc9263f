// An algorithm, and a graph that holds an allocation, a copy and a launch.
#include "added.hpp"

#include <kiln/algorithm.hpp>
#include <kiln/graph.hpp>

namespace released {

void check_algorithms() {
  auto x = kiln::to_device({3, -1, 2, -5});
  kiln::inclusive_scan(x, x);
  EXPECT(kiln::to_host(x) == std::vector{3, 2, 4, -1});
}

void check_graphs() {
  const kiln::stream stream;
  auto values = kiln::to_device({1, 2, 3});
  const kiln::graph rotate = kiln::capture(stream, [&] {
    auto old = kiln::empty<int>(stream, 3);
    kiln::copy(values, old, stream);
    kiln::parallel_for(
        3, [x = values.view(), old = old.view()](kiln::index_t i) { x(i) = old((i + 1) % 3); },
        stream);
  });
  rotate.launch(stream);
  rotate.launch(stream);
  stream.synchronize();
  EXPECT(kiln::to_host(values) == std::vector{3, 1, 2});
}

} // namespace released
