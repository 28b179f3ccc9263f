// Has names that kernels.cpp also has.
#include <kiln/device.hpp>
#include <kiln/vectorize.hpp>

[[kiln::vectorize]] float plus(float a, float b) { return a + b + 100; }

[[kiln::kernel]] void which(kiln::view<int> out, std::int64_t /*value*/) { out(0) = 100; }
[[kiln::kernel]] void which(kiln::view<int> out, std::int8_t /*value*/) { out(0) = 101; }
