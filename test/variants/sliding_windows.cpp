// A stencil that walks in depth gets `deep` although its grid has rows. A batch loads each plane
// once.
// RUN: %kiln -O2 %s %link -o %t && %run_device KILN_LOG=launch %t
#include "Inputs/twins.hpp"

#include <kiln/detail/variant_probe.hpp>

using kiln::index_t;
using word = std::uint32_t;

void smooth(kiln::view<word> next, kiln::view<word> u, int width, int height, int depth) {
  const auto [x, y] = kiln::grid<2>();
  if (x >= width || y >= height)
    return;
  const index_t plane = index_t{width} * height;
  for (index_t z = 1; z < depth - 1; ++z) {
    const index_t at = z * plane + y * width + x;
    next(at) = u(at - plane) + 3 * u(at) + 7 * u(at + plane);
  }
}

int main() {
  twins test;
  for (const int depth : {2, 5, 34, 41, 75})
    test.compare<smooth>("smooth", {{2, 2}, {8, 4}}, [&](std::uint8_t* m, auto launch) {
      kiln::detail::force_variant("deep");
      launch(vector_at<word>(m, 0, 8192), vector_at<word>(m, 8192, 8192), 13, 7, depth);
    });
  test.expect("smooth", {"deep"});
}
