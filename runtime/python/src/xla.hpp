// Launches that XLA makes, on its own threads and without the GIL, when a computation runs.
#pragma once

#include "call.hpp"

#include <functional>

namespace kiln::python {

using submit_launch = std::function<void(const launch_config&, const any_argument*)>;

/// Keeps a launch for good, and gives the value of the attribute `launch` by which the handler
/// finds it. `kernel` tells all different `submit`s apart. Refuses now what a launch would refuse.
///
/// The arrays among `values` give only types and shapes. Those that may be written will be XLA's
/// results, and the others its first operands, each in their order.
std::string prepare_for_xla(const std::string& name, const std::string& kernel,
                            const launch_config& config, call& converted,
                            std::span<const value> values, submit_launch submit);

} // namespace kiln::python
