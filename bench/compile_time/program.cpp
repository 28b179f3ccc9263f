// A small whole program.

#include <kiln/kiln.hpp>

#include <cstdio>
#include <vector>

[[kiln::kernel]] void square(kiln::view<float> x) {
  const kiln::index_t i = kiln::grid();
  if (i < x.size())
    x(i) *= x(i);
}

int main() {
  auto x = kiln::to_device(std::vector<float>(1024, 3));
  kiln::launch(square, kiln::over(x.size()), x);
  std::printf("%g\n", kiln::to_host(x).back());
}
