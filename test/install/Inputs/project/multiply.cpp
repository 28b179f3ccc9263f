#include <kiln/device.hpp>

[[kiln::kernel]] void multiply(kiln::view<int> values, int factor) {
  values(kiln::grid()) *= factor;
}
