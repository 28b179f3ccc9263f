// Hands a launch and its arguments to the driver.
#pragma once

#include "src/cuda/function.hpp"

namespace kiln::runtime::cuda {

/// One launch of a kernel, as the user asked for it.
struct asked_launch {
  const core::kernel& description;
  const launch_shape& shape;
  stream_ref stream;
  bool is_captured;
  void* block; ///< holds the packed leaves, and has room for the hidden arguments
};

/// Starts `chosen`, a build of the kernel, with the extents `real`.
status submit(const function& chosen, const core::launch_extents& real, const asked_launch& asked);

/// Starts `variant`, or `general` if that is null.
inline status submit(const function& general, const loaded_variant* variant,
                     const asked_launch& asked, std::size_t width_choice = 0) {
  return variant
             ? submit(*variant->code, variant->check.extents_for(asked.shape, width_choice), asked)
             : submit(general, asked.shape, asked);
}

} // namespace kiln::runtime::cuda
