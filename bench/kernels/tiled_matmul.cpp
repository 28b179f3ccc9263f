// A product of square matrices through tiles in shared memory. The tile divides their size.

#include "harness/problem.hpp"

namespace tiled_matmul {

using namespace bench;

template <int Tile>
[[kiln::kernel]] void kernel(kiln::view<float, 2> c, kiln::view<const float, 2> a,
                             kiln::view<const float, 2> b) {
  [[kiln::shared]] static float a_tile[Tile][Tile];
  [[kiln::shared]] static float b_tile[Tile][Tile];
  const auto [column, row] = kiln::grid<2>();
  const index_t x = kiln::thread_idx().x, y = kiln::thread_idx().y;
  float sum = 0;
  for (index_t start = 0; start < a.shape(1); start += Tile) {
    a_tile[y][x] = a(row, start + x);
    b_tile[y][x] = b(start + y, column);
    kiln::syncthreads();
    for (int k = 0; k < Tile; ++k)
      sum += a_tile[y][k] * b_tile[k][x];
    kiln::syncthreads();
  }
  c(row, column) = sum;
}

template <class Result, class Index>
using signature = void(Result* c, const float* a, const float* b, Index n);
signature<float, index_t> plain_16, plain_32;
signature<float, int> tuned_16, tuned_32;
signature<double, index_t> reference;

const registration registered("tiled_matmul", [](problem& p) {
  constexpr index_t n = 4096;
  const auto c = p.output<float>(n * n);
  const float* a = p.input<float>(n * n);
  const float* b = p.input<float>(n * n);
  p.blocks = {{16, 16}, {32, 32}};
  p.tolerance = 1e-3;

  p.reference = [=] { launch_cuda(reference, cover({n, n}, {32, 8}), c.expected, a, b, n); };
  p.plain = [=](dims block) {
    launch_cuda(block.x == 16 ? plain_16 : plain_32, cover({n, n}, block), c.data, a, b, n);
  };
  p.tuned = [=](dims block) {
    launch_cuda(block.x == 16 ? tuned_16 : tuned_32, cover({n, n}, block), c.data, a, b, n);
  };
  p.kiln = [=](dims block) {
    const auto matrix = [](auto* data) { return kiln::device_view(data, n, n); };
    if (block.x == 16)
      kiln::launch(kernel<16>, cover({n, n}, block), matrix(c.data), matrix(a), matrix(b));
    else
      kiln::launch(kernel<32>, cover({n, n}, block), matrix(c.data), matrix(a), matrix(b));
  };
});

} // namespace tiled_matmul
