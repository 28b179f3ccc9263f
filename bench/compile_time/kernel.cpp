// One kernel and the light header.

#include <kiln/device.hpp>

[[kiln::kernel]] void axpy(float a, kiln::view<const float> x, kiln::view<float> y) {
  const kiln::index_t i = kiln::grid();
  if (i < y.size())
    y(i) += a * x(i);
}
