// Running a grid on the host's cores.
#pragma once

#include "src/launch_shape.hpp"
#include "src/registry.hpp"

namespace kiln::runtime::cpu {

/// Returns when every block has ended.
void run_grid(const kernel& target, const launch_shape& shape, const void* parameters);

/// How many blocks may run at once.
int concurrency();

} // namespace kiln::runtime::cpu
