// The grid's barrier, and the size of a cooperative grid.
// RUN: %kiln -O2 %s %link -o %t && %run %t

#include <kiln/kiln.hpp>

#include "check.hpp"

#include <numeric>
#include <string>
#include <thread>
#include <vector>

using kiln::index_t;
using kiln::view;

[[gnu::noinline]] void meet() { kiln::this_grid().sync(); }

/// Each step passes every value to the thread before; a block keeps its own mark meanwhile.
[[kiln::kernel]] void rotate(view<int> values, int steps) {
  [[kiln::shared]] static index_t first_rank;
  const kiln::grid_group grid = kiln::this_grid();
  const index_t rank = grid.thread_rank();
  if (kiln::thread_idx() == kiln::dims(0, 0, 0))
    first_rank = rank;
  for (int step = 0; step < steps; ++step) {
    const int next = values((rank + 1) % grid.size());
    meet();
    values(rank) = next;
    meet();
  }
  const kiln::dims block = kiln::block_dim();
  if (first_rank != rank - rank % (block.x * block.y * block.z))
    values(rank) = -1;
}

bool rotates(kiln::launch_config config, int threads) {
  constexpr int steps = 3;
  std::vector<int> values(threads);
  std::iota(values.begin(), values.end(), 0);
  kiln::launch(rotate, config, kiln::inout(values), steps);
  for (int i = 0; i < threads; ++i)
    if (values[i] != (i + steps) % threads)
      return false;
  return true;
}

/// A barrier of the user's own, which only the attribute reveals.
[[kiln::cooperative]] void wait_for_all(int& arrived) {
  kiln::atomic::add(arrived, 1);
  while (kiln::atomic::load(arrived) != kiln::gridsize())
    kiln::nanosleep(100);
}
template <class T>
[[kiln::kernel]] void own_barrier(view<T> arrived) {
  wait_for_all(arrived(0));
}

[[kiln::kernel, kiln::cooperative]] void marked() {}
[[kiln::kernel]] void count_blocks(view<index_t> blocks) { blocks(0) = kiln::grid_dim().x; }

int main() {
  CHECK(rotates({1, 1}, 1));
  CHECK(rotates({70, 33}, 70 * 33));
  CHECK(rotates({{3, 2, 4}, {5, 3, 7}}, 24 * 105));
  CHECK(rotates(kiln::over(2048), 2048));

  const index_t limit = kiln::max_resident_blocks(rotate, {16, 16});
  CHECK(limit >= 2);
  CHECK(rotates({kiln::resident, {16, 16}}, limit * 256));
  CHECK(rotates(kiln::over(kiln::resident), limit * 256));
  const std::string refusal =
      std::to_string(limit + 1) + " blocks is over the " + std::to_string(limit);
  CHECK_THROWS(rotates({limit + 1, 256}, 1), "'rotate'", refusal.c_str());
  CHECK_THROWS(kiln::max_resident_blocks(rotate, 2048), "over the limit");

  const index_t with_memory = kiln::max_resident_blocks(rotate, 512, 60000);
  CHECK(rotates({kiln::resident, 512, 60000}, with_memory * 512));

  bool other_rotates = false;
  std::thread other([&] { other_rotates = rotates({40, 256}, 10240); });
  CHECK(rotates({40, 256}, 10240));
  other.join();
  CHECK(other_rotates);

  auto arrived = kiln::zeros<int>(1);
  kiln::launch(own_barrier<int>, {50, 4}, arrived);
  CHECK_EQ(kiln::to_host(arrived)[0], 200);
  CHECK_THROWS(kiln::launch(own_barrier<int>, {100000, 4}, arrived), "cooperative");
  kiln::launch(marked, {2, 4});
  CHECK_THROWS(kiln::launch(marked, {100000, 4}), "cooperative");

  // Another kernel may ask for the same grid, and is not held to it.
  auto blocks = kiln::zeros<index_t>(1);
  kiln::launch(count_blocks, {kiln::resident, 1}, blocks);
  CHECK_EQ(kiln::to_host(blocks)[0], kiln::max_resident_blocks(count_blocks, 1));
  kiln::launch(count_blocks, {100000, 1}, blocks);
  CHECK_EQ(kiln::to_host(blocks)[0], 100000);
}
