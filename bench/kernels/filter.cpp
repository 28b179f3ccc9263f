// A 32-tap filter that sums into its output, which might overlap the input for all a compiler
// knows.

#include "harness/problem.hpp"

namespace filter {

using namespace bench;

constexpr int taps = 32;

[[kiln::kernel]] void kernel(kiln::view<float> y, kiln::view<const float> x,
                             kiln::view<const float> weights) {
  const index_t i = kiln::grid();
  if (i < y.size())
    for (int k = 0; k < taps; ++k)
      y(i) += weights(k) * x(i + k);
}

void plain(float* y, const float* x, const float* weights, index_t n);
void tuned(float* y, const float* x, const float* weights, int n);
void reference(double* sum, const float* y, const float* x, const float* weights, index_t n);

const registration registered("filter", [](problem& p) {
  constexpr index_t n = floats_in_gibibyte;
  const auto y = p.accumulator<float>(n);
  const float* x = p.input<float>(n + taps);
  const float* w = p.input<float>(taps);
  p.tolerance = 1e-5;

  p.reference = [=] { launch_cuda(reference, cover(n, 256), y.expected, y.data, x, w, n); };
  p.plain = [=](dims block) { launch_cuda(plain, cover(n, block), y.data, x, w, n); };
  p.tuned = [=](dims block) { launch_cuda(tuned, cover(n / 4, block), y.data, x, w, n); };
  p.kiln = [=](dims block) {
    kiln::launch(kernel, cover(n, block), kiln::device_view(y.data, n),
                 kiln::device_view(x, n + taps), kiln::device_view(w, taps));
  };
});

} // namespace filter
