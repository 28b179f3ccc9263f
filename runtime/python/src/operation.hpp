#pragma once

#include "module.hpp"

#include <span>

namespace kiln::python {

struct operation_argument {
  nb::handle object;
  bool is_new; ///< a tensor that autograd cannot have seen
};

/// `kernel.forall(threads, block, None, shared_bytes)`, or if `threads` is None `kernel[grid, …]`,
/// and its call.
void launch_once(nb::handle kernel, nb::handle threads, nb::handle grid, nb::handle block,
                 nb::handle shared_bytes, std::span<const operation_argument> arguments);

} // namespace kiln::python
