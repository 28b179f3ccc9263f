#include "kernels.hpp"

void multiply(kiln::view<int> values, int factor) { values(kiln::grid()) *= factor; }
