// Running results from a loop's elementwise kernels, so that they need no kernel of their own, and
// work with the ufuncs of every release.
#pragma once

#include "src/ufunc/loops.hpp"
#include "src/ufunc/operand.hpp"

namespace kiln::runtime {

/// `values` has the loop's type, and is not empty.
void accumulate_in_place(const loop& chosen, const operand& values, std::size_t axis,
                         stream_ref on);

} // namespace kiln::runtime
