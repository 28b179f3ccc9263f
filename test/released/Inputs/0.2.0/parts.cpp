// libparts.a: what the kernels of a whole program use.
#include "added.hpp"

#include <cassert>

namespace released {

const int weights[3] = {1, 10, 100};

int weigh(kiln::view<const int> x, kiln::index_t first) {
  assert(x(first) >= 0);
  int sum = 0;
  for (int k = 0; k < 3; ++k)
    sum += weights[k] * kiln::ldcs(x, first + k);
  return sum;
}

} // namespace released
