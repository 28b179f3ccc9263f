// One five-point Jacobi step on a square grid. The border is copied.

#include "harness/problem.hpp"

namespace jacobi {

using namespace bench;

[[kiln::kernel]] void kernel(kiln::view<float, 2> next, kiln::view<const float, 2> u) {
  const auto [x, y] = kiln::grid<2>();
  const index_t rows = u.shape(0), columns = u.shape(1);
  if (x >= columns || y >= rows)
    return;
  if (x == 0 || y == 0 || x == columns - 1 || y == rows - 1)
    next(y, x) = u(y, x);
  else
    next(y, x) = 0.25f * (u(y - 1, x) + u(y + 1, x) + u(y, x - 1) + u(y, x + 1));
}

void plain(float* next, const float* u, index_t rows, index_t columns);
void tuned(float* next, const float* u, int rows, int columns);
void reference(double* next, const float* u, index_t rows, index_t columns);

const registration registered("jacobi", [](problem& p) {
  constexpr index_t n = 16384;
  const auto next = p.output<float>(n * n);
  const float* u = p.input<float>(n * n);
  p.blocks = {{32, 4}, {32, 8}, {32, 16}, {64, 2}, {64, 4}, {128, 2}, 128, 256, 512};

  p.reference = [=] { launch_cuda(reference, cover({n, n}, 256), next.expected, u, n, n); };
  p.plain = [=](dims block) { launch_cuda(plain, cover({n, n}, block), next.data, u, n, n); };
  p.tuned = [=](dims block) { launch_cuda(tuned, cover({n / 4, n}, block), next.data, u, n, n); };
  p.kiln = [=](dims block) {
    kiln::launch(kernel, cover({n, n}, block), kiln::device_view(next.data, n, n),
                 kiln::device_view(u, n, n));
  };
});

} // namespace jacobi
