#include "kernels.hpp"

void add(kiln::view<int> values, int amount) { values(kiln::grid()) += amount; }
