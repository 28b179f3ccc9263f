// axpy in bfloat16: y = a x + y, with the product and the sum each rounded.

#include "harness/problem.hpp"

namespace axpy_bfloat16 {

using namespace bench;
using kiln::bfloat16;

[[kiln::kernel]] void kernel(bfloat16 a, kiln::view<const bfloat16> x, kiln::view<bfloat16> y) {
  const index_t i = kiln::grid();
  if (i < y.size())
    y(i) += a * x(i);
}

void plain(float a, const bfloat16_bits* x, bfloat16_bits* y, index_t n);
void tuned(float a, const bfloat16_bits* x, bfloat16_bits* y, int n);
void reference(double* result, float a, const bfloat16_bits* x, const bfloat16_bits* y, index_t n);

const registration registered("axpy_bfloat16", [](problem& p) {
  constexpr index_t n = 2 * floats_in_gibibyte;
  constexpr float a = 1.75f;
  const auto* x = p.input<bfloat16_bits>(n);
  const auto y = p.accumulator<bfloat16_bits>(n);
  p.tolerance = 0;

  p.reference = [=] { launch_cuda(reference, cover(n, 256), y.expected, a, x, y.data, n); };
  p.plain = [=](dims block) { launch_cuda(plain, cover(n, block), a, x, y.data, n); };
  p.tuned = [=](dims block) { launch_cuda(tuned, cover(n / 8, block), a, x, y.data, n); };
  p.kiln = [=](dims block) {
    kiln::launch(kernel, cover(n, block), a,
                 kiln::device_view(reinterpret_cast<const bfloat16*>(x), n),
                 kiln::device_view(reinterpret_cast<bfloat16*>(y.data), n));
  };
});

} // namespace axpy_bfloat16
