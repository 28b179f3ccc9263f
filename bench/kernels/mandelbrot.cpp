// Escape counts of the Mandelbrot set, with std::complex.

#include "harness/problem.hpp"

#include <complex>

namespace mandelbrot {

using namespace bench;

[[kiln::kernel]] void kernel(kiln::view<float, 2> counts, float left, float top, float pitch,
                             int limit) {
  const auto [x, y] = kiln::grid<2>();
  if (x < counts.shape(1) && y < counts.shape(0)) {
    const std::complex<float> c(left + float(x) * pitch, top + float(y) * pitch);
    std::complex<float> z;
    int count = 0;
    for (; count < limit && std::norm(z) <= 4; ++count)
      z = z * z + c;
    counts(y, x) = float(count);
  }
}

template <class Count, class Index>
using signature = void(Count* counts, Index side, float left, float top, float pitch, int limit);
signature<float, index_t> plain;
signature<float, int> tuned;
signature<double, index_t> reference;

const registration registered("mandelbrot", [](problem& p) {
  constexpr index_t side = 4096;
  // Powers of two, so that every side has exactly the same points.
  constexpr float left = -1.5f;
  constexpr float top = -1;
  constexpr float pitch = 2.f / side;
  constexpr int limit = 512;
  const auto counts = p.output<float>(side * side);
  p.blocks = {{8, 8}, {16, 8}, {16, 16}, {32, 4}, {32, 8}};

  const auto launch = [=](auto function, dims block, auto* output) {
    launch_cuda(function, cover({side, side}, block), output, side, left, top, pitch, limit);
  };
  p.reference = [=] { launch(reference, {16, 16}, counts.expected); };
  p.plain = [=](dims block) { launch(plain, block, counts.data); };
  p.tuned = [=](dims block) { launch(tuned, block, counts.data); };
  p.kiln = [=](dims block) {
    kiln::launch(kernel, cover({side, side}, block),
                 kiln::device_view(counts.data, {side, side}, {side, 1}), left, top, pitch, limit);
  };
});

} // namespace mandelbrot
