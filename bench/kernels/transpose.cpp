// The transpose of a square matrix, through a shared tile so that both sides move whole rows.

#include "harness/problem.hpp"

namespace transpose {

using namespace bench;

constexpr int side = 32;

[[kiln::kernel]] void kernel(kiln::view<float, 2> to, kiln::view<const float, 2> from) {
  [[kiln::shared]] static float tile[side][side + 1];
  const index_t left = kiln::block_idx().x * side, top = kiln::block_idx().y * side;
  const int x = kiln::thread_idx().x;
  for (int y = kiln::thread_idx().y; y < side; y += kiln::block_dim().y)
    if (top + y < from.shape(0) && left + x < from.shape(1))
      tile[y][x] = from(top + y, left + x);
  kiln::syncthreads();
  for (int y = kiln::thread_idx().y; y < side; y += kiln::block_dim().y)
    if (left + y < to.shape(0) && top + x < to.shape(1))
      to(left + y, top + x) = tile[x][y];
}

void plain(float* to, const float* from, index_t n);
void tuned(float* to, const float* from, int n);
void reference(double* to, const float* from, index_t n);

const registration registered("transpose", [](problem& p) {
  constexpr index_t n = 16384;
  constexpr dims tiles(n / side, n / side);
  const auto to = p.output<float>(n * n);
  const float* from = p.input<float>(n * n);
  p.blocks = {{side, 2}, {side, 4}, {side, 8}, {side, 16}, {side, side}};

  p.reference = [=] { launch_cuda(reference, cover({n, n}, 256), to.expected, from, n); };
  p.plain = [=](dims block) { launch_cuda(plain, {tiles, block}, to.data, from, n); };
  p.tuned = [=](dims block) {
    launch_cuda(tuned, {{tiles.x / 2, tiles.y / 2}, block}, to.data, from, n);
  };
  p.kiln = [=](dims block) {
    kiln::launch(kernel, {tiles, block}, kiln::device_view(to.data, n, n),
                 kiln::device_view(from, n, n));
  };
});

} // namespace transpose
