// What python_launch.py launches.
#include <kiln/device.hpp>

[[kiln::kernel]] void add(kiln::view<const float> a, kiln::view<const float> b,
                          kiln::view<float> sum) {
  if (const kiln::index_t i = kiln::grid(); i < sum.size())
    sum(i) = a(i) + b(i);
}
