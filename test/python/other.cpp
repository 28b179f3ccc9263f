// Has names that kernels.cpp also has.
#include <kiln/device.hpp>

[[kiln::kernel]] void which(kiln::view<int> out, std::int64_t /*value*/) { out(0) = 100; }
[[kiln::kernel]] void which(kiln::view<int> out, std::int8_t /*value*/) { out(0) = 101; }
