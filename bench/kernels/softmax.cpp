// The softmax of each row, with a block for a row and three passes over it.

#include "harness/problem.hpp"

#include <cmath>

namespace softmax {

using namespace bench;

[[kiln::kernel]] void kernel(kiln::view<float, 2> y, kiln::view<const float, 2> x) {
  const index_t row = kiln::block_idx().x;
  const index_t first = kiln::thread_idx().x;
  const index_t step = kiln::block_dim().x;

  float most = -INFINITY;
  for (index_t j = first; j < x.shape(1); j += step)
    most = std::fmax(most, x(row, j));
  most = kiln::block_reduce(most, [](float a, float b) { return std::fmax(a, b); });

  float sum = 0;
  for (index_t j = first; j < x.shape(1); j += step)
    sum += std::exp(x(row, j) - most);
  sum = kiln::block_reduce(sum, [](float a, float b) { return a + b; });

  for (index_t j = first; j < x.shape(1); j += step)
    y(row, j) = std::exp(x(row, j) - most) / sum;
}

void plain(float* y, const float* x, index_t columns);
void tuned(float* y, const float* x, int columns);
void reference(double* y, const float* x, index_t columns);

const registration registered("softmax", [](problem& p) {
  constexpr index_t columns = 4096;
  constexpr index_t rows = floats_in_gibibyte / columns;
  const auto y = p.output<float>(rows * columns);
  const float* x = p.input<float>(rows * columns, -2, 2);
  p.tolerance = 1e-8;

  p.reference = [=] { launch_cuda(reference, cover(rows, 64), y.expected, x, columns); };
  p.plain = [=](dims block) { launch_cuda(plain, {rows, block}, y.data, x, columns); };
  p.tuned = [=](dims block) { launch_cuda(tuned, {rows, block}, y.data, x, columns); };
  p.kiln = [=](dims block) {
    kiln::launch(kernel, {rows, block}, kiln::view<float, 2>(y.data, rows, columns),
                 kiln::view<const float, 2>(x, rows, columns));
  };
});

} // namespace softmax
