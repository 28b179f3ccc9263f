// Triad: a = b + s c.

#include "harness/problem.hpp"

namespace triad {

using namespace bench;

[[kiln::kernel]] void kernel(kiln::view<float> a, kiln::view<const float> b,
                             kiln::view<const float> c, float s) {
  const index_t i = kiln::grid();
  if (i < a.size())
    a(i) = b(i) + s * c(i);
}

void plain(float* a, const float* b, const float* c, float s, index_t n);
void tuned(float* a, const float* b, const float* c, float s, int n);
void reference(double* a, const float* b, const float* c, float s, index_t n);

const registration registered("triad", [](problem& p) {
  constexpr index_t n = floats_in_gibibyte;
  constexpr float s = 1.7f;
  const auto a = p.output<float>(n);
  const float* b = p.input<float>(n);
  const float* c = p.input<float>(n);

  p.reference = [=] { launch_cuda(reference, cover(n, 256), a.expected, b, c, s, n); };
  p.plain = [=](dims block) { launch_cuda(plain, cover(n, block), a.data, b, c, s, n); };
  p.tuned = [=](dims block) { launch_cuda(tuned, cover(n / 4, block), a.data, b, c, s, n); };
  p.kiln = [=](dims block) {
    kiln::launch(kernel, cover(n, block), kiln::device_view(a.data, n), kiln::device_view(b, n),
                 kiln::device_view(c, n), s);
  };
});

} // namespace triad
