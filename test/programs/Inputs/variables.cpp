#include "variables.hpp"

[[kiln::kernel]] void add_twice() { total += 2 * step<int>; }
