// Finds the `mbarrier` that an instruction names.
#pragma once

#include "emulator/machine/access.hpp"
#include "emulator/machine/memory_barrier.hpp"

namespace kiln::emulator {

/// Stops unless one has been initialised there. The caller is about to change it.
memory_barrier& barrier_to_change(warp& user, unsigned lane, const address_operand& address);

} // namespace kiln::emulator
