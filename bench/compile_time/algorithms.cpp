#include <kiln/algorithm.hpp>

long positive_totals(kiln::device_array<int>& x, kiln::device_array<int>& out) {
  kiln::sort(x);
  kiln::inclusive_scan(x, x);
  return kiln::copy_if(x, out, [](int total) { return total > 0; });
}
