// Picks and launches the kernels that apply a loop, once the operands are all in place.
#pragma once

#include "src/ufunc/loops.hpp"
#include "src/ufunc/operand.hpp"

namespace kiln::runtime {

struct loop_run {
  const loop& chosen;
  std::size_t inputs;
  std::span<const operand> operands; ///< a scalar already has the loop's type
  std::span<const core::type> types; ///< the loop's, for each operand's elements
  std::span<const index_t> shape;    ///< to which they broadcast; not empty
  stream_ref stream;
  const operand* mask = nullptr; ///< the loop runs only where this is true
};

/// False for a gufunc, and for a loop that an earlier Kiln built.
bool takes_mask(const loop& chosen);

void run_elementwise(const loop_run& run);

/// `cores` has the number of core dimensions of each operand.
void run_on_cores(const loop_run& run, std::span<const std::size_t> cores);

/// Between two arrays of one shape that do not overlap, with any cast within a kind. `copier`
/// has the role `copy`.
void copy_elements(kernel& copier, const operand& from, const operand& to, stream_ref on);

} // namespace kiln::runtime
