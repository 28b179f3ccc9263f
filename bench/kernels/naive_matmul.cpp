// A product of square matrices that sums into its output, with no tiles.

#include "harness/problem.hpp"

namespace naive_matmul {

using namespace bench;

[[kiln::kernel]] void kernel(kiln::view<float, 2> c, kiln::view<const float, 2> a,
                             kiln::view<const float, 2> b) {
  const auto [column, row] = kiln::grid<2>();
  if (row < c.shape(0) && column < c.shape(1))
    for (index_t k = 0; k < a.shape(1); ++k)
      c(row, column) += a(row, k) * b(k, column);
}

void plain(float* c, const float* a, const float* b, index_t n);
void tuned(float* c, const float* a, const float* b, int n);
void reference(double* sum, const float* c, const float* a, const float* b, index_t n);

const registration registered("naive_matmul", [](problem& p) {
  constexpr index_t n = 2048;
  const auto c = p.accumulator<float>(n * n);
  const float* a = p.input<float>(n * n);
  const float* b = p.input<float>(n * n);
  p.blocks = {{16, 16}, {32, 4}, {32, 8}, {32, 16}, {32, 32}, {64, 4}, 256};
  p.tolerance = 1e-3;

  p.reference = [=] { launch_cuda(reference, cover({n, n}, 256), c.expected, c.data, a, b, n); };
  p.plain = [=](dims block) { launch_cuda(plain, cover({n, n}, block), c.data, a, b, n); };
  p.tuned = [=](dims block) { launch_cuda(tuned, cover({n / 4, n}, block), c.data, a, b, n); };
  p.kiln = [=](dims block) {
    kiln::launch(kernel, cover({n, n}, block), kiln::device_view(c.data, n, n),
                 kiln::device_view(a, n, n), kiln::device_view(b, n, n));
  };
});

} // namespace naive_matmul
