// The smallest useful program: y += a x, with one thread for each element.

#include <kiln/kiln.hpp>

#include <cstdio>
#include <vector>

[[kiln::kernel]] void axpy(float a, kiln::view<const float> x, kiln::view<float> y) {
  const kiln::index_t i = kiln::grid();
  if (i < y.size())
    y(i) += a * x(i);
}

int main() {
  const std::vector<float> x = {1, 2, 3, 4};
  std::vector<float> y = {10, 20, 30, 40};

  kiln::launch(axpy, kiln::over(y.size()), 2.f, kiln::in(x), kiln::inout(y));

  std::printf("%g %g %g %g\n", y[0], y[1], y[2], y[3]);
  return y == std::vector<float>{12, 24, 36, 48} ? 0 : 1;
}
