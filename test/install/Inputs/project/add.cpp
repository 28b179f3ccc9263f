#include <kiln/device.hpp>

[[kiln::kernel]] void add(kiln::view<int> values, int amount) { values(kiln::grid()) += amount; }
