// What PyTorch must learn of a launch that does not pass through it.
#pragma once

#include "staging.hpp"

namespace kiln::python {

/// Never imports PyTorch.
bool is_tensor(nb::handle object);

/// Lets autograd notice that `tensor` changes, and warns of what would go wrong unnoticed.
void announce_write(nb::handle tensor, const operand& written);

/// False if nothing in PyTorch could tell that an operation with these arguments went round it.
bool needs_dispatcher(const nb::tuple& arguments);
bool needs_autograd(const nb::tuple& arguments);

} // namespace kiln::python
