// What an editor has to read without the plugin: attributes, launches by name, and a lambda.
#include <kiln/kiln.hpp>

template <class T>
[[kiln::kernel(kiln::types<float, double>), kiln::launch_bounds(256)]] void
axpy(T a, [[kiln::load("cs")]] kiln::view<const T> x, kiln::view<T> y) {
  [[kiln::shared]] static T first;
  const kiln::index_t i = kiln::grid();
  if (kiln::thread_idx().x == 0)
    first = x(i);
  kiln::syncthreads();
  if (i < y.size())
    y(i) += a * first;
}

int main() {
  auto x = kiln::zeros<float>(8);
  auto y = kiln::zeros<float>(8);
  kiln::launch(axpy<float>, kiln::over(8), 2.F, x, y);
  kiln::launch<"axpy">(kiln::over(8), 2.F, x, y);
  kiln::launch("axpy", kiln::over(8), 2.F, x, y);
  kiln::parallel_for(8, [v = y.view()](kiln::index_t i) { v(i) *= 2; });
}
