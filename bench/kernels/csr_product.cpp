// A sparse matrix in compressed rows times a vector, one row a thread. Rows have 8 to 24 entries,
// at random places within a band.

#include "harness/problem.hpp"

namespace csr_product {

using namespace bench;

[[kiln::kernel]] void kernel(kiln::view<float> y, kiln::view<const int> starts,
                             kiln::view<const int> columns, kiln::view<const float> values,
                             kiln::view<const float> x) {
  const index_t row = kiln::grid();
  if (row >= y.size())
    return;
  float sum = 0;
  for (int k = starts(row); k < starts(row + 1); ++k)
    sum += values(k) * x(columns(k));
  y(row) = sum;
}

template <class Result, class Index>
using signature = void(Result* y, const int* starts, const int* columns, const float* values,
                       const float* x, Index rows);
signature<float, index_t> plain;
signature<float, int> tuned;
signature<double, index_t> reference;
void make_pattern(int* starts, int* columns, const float* noise, index_t rows);

const registration registered("csr_product", [](problem& p) {
  constexpr index_t rows = index_t{1} << 23;
  constexpr index_t entries = 16 * rows;
  const auto y = p.output<float>(rows);
  const float* values = p.input<float>(entries);
  const float* x = p.input<float>(rows);
  int* const starts = p.scratch<int>(rows + 1);
  int* const columns = p.scratch<int>(entries);
  launch_cuda(make_pattern, cover(rows + 1, 256), starts, columns, p.input<float>(entries, 0, 1),
              rows);
  p.tolerance = 1e-5;

  const auto launch = [=](auto side, dims block, auto* result) {
    launch_cuda(side, cover(rows, block), result, starts, columns, values, x, rows);
  };
  p.reference = [=] { launch(reference, 256, y.expected); };
  p.plain = [=](dims block) { launch(plain, block, y.data); };
  p.tuned = [=](dims block) { launch(tuned, block, y.data); };
  p.kiln = [=](dims block) {
    kiln::launch(kernel, cover(rows, block), kiln::device_view(y.data, rows),
                 kiln::device_view(starts, rows + 1), kiln::device_view(columns, entries),
                 kiln::device_view(values, entries), kiln::device_view(x, rows));
  };
});

} // namespace csr_product
