// RUN: %kiln -O2 %s %link -o %t && %run_device KILN_LOG=launch %t
// Blocks that are packed into warps, or that keep their row in the cache, leave the bytes that the
// general kernel does.

#include "Inputs/twins.hpp"

#include <kiln/detail/variant_probe.hpp>

using kiln::index_t;
using kiln::view;
using word = std::uint32_t;

void mirror(view<word, 2> to, view<const word, 2> from) {
  [[kiln::shared]] static word strip[128];
  [[kiln::shared]] static std::uint8_t owner;
  const auto [x, y] = kiln::grid<2>();
  const index_t width = kiln::block_dim().x;
  const index_t row = kiln::thread_idx().y * width;
  // Blocks that share a warp then meet different numbers of barriers.
  if (kiln::block_idx().x % 5 == 3)
    return;
  strip[row + kiln::thread_idx().x] = from(y, x);
  if (row + kiln::thread_idx().x == 0)
    owner = static_cast<std::uint8_t>(kiln::block_idx().x + kiln::grid_dim().x);
  for (index_t round = 0; round <= kiln::block_idx().x % 3; ++round)
    kiln::syncthreads();
  to(y, x) = strip[row + width - 1 - kiln::thread_idx().x] + owner;
}

void centre_rows(view<word> to, view<const word> from, int length) {
  const int start = static_cast<int>(kiln::block_idx().x) * length;
  const int first = static_cast<int>(kiln::thread_idx().x);
  const int step = static_cast<int>(kiln::block_dim().x);
  word sum = 0;
  for (int j = first; j < length; j += step)
    sum = 3 * sum + from(start + j);
  sum = kiln::block_reduce(sum, [](word a, word b) { return a + b; });
  for (int j = first; j < length; j += step)
    to(start + j) = from(start + j) - sum;
}

int main() {
  constexpr index_t second = twins::bytes / 8;
  twins test;
  for (int round = 0; round < 24; ++round) {
    const kiln::dims block = {test.one_of({4, 16, 32, 12}), test.one_of({1, 2, 4})};
    const kiln::dims grid = {test.between(1, 19), test.between(1, 3)};
    kiln::detail::force_variant("packed");
    test.compare<mirror>("mirror", {grid, block}, [&](std::uint8_t* m, auto launch) {
      const index_t rows = grid.y * block.y, columns = grid.x * block.x;
      launch(matrix_at<word>(m, 0, rows, columns, columns),
             matrix_at<const word>(m, second, rows, columns, columns));
    });

    const int length = 4 * static_cast<int>(test.between(1, 1400));
    kiln::detail::force_variant("cached");
    test.compare<centre_rows>("rows", {2, 128}, [&](std::uint8_t* m, auto launch) {
      launch(vector_at<word>(m, 0, 2 * length), vector_at<const word>(m, second, 2 * length),
             length);
    });
  }
  test.expect("mirror", {"packed", "general"});
  test.expect("rows", {"cached"});
}
