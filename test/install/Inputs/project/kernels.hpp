#pragma once

#include <kiln/device.hpp>

[[kiln::kernel]] void add(kiln::view<int> values, int amount);
[[kiln::kernel]] void multiply(kiln::view<int> values, int factor);
