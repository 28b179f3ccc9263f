// The sum of two byte arrays, limited to 255.

#include "harness/problem.hpp"

#include <algorithm>

namespace saturating_add {

using namespace bench;
using std::uint8_t;

[[kiln::kernel]] void kernel(kiln::view<uint8_t> sum, kiln::view<const uint8_t> a,
                             kiln::view<const uint8_t> b) {
  const index_t i = kiln::grid();
  if (i < sum.size())
    sum(i) = std::min(a(i) + b(i), 255);
}

void plain(uint8_t* sum, const uint8_t* a, const uint8_t* b, index_t n);
void tuned(uint8_t* sum, const uint8_t* a, const uint8_t* b, int n);
void reference(double* sum, const uint8_t* a, const uint8_t* b, index_t n);

const registration registered("saturating_add", [](problem& p) {
  constexpr index_t n = index_t{1} << 30;
  const auto sum = p.output<uint8_t>(n);
  const auto* a = p.input<uint8_t>(n, 0, 256);
  const auto* b = p.input<uint8_t>(n, 0, 256);

  p.reference = [=] { launch_cuda(reference, cover(n, 256), sum.expected, a, b, n); };
  p.plain = [=](dims block) { launch_cuda(plain, cover(n, block), sum.data, a, b, n); };
  p.tuned = [=](dims block) { launch_cuda(tuned, cover(n / 16, block), sum.data, a, b, n); };
  p.kiln = [=](dims block) {
    kiln::launch(kernel, cover(n, block), kiln::device_view(sum.data, n), kiln::device_view(a, n),
                 kiln::device_view(b, n));
  };
});

} // namespace saturating_add
