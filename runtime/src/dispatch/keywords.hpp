// Arguments that an interpreter passes by their parameters' names.
#pragma once

#include "core/manifest/manifest.hpp"
#include "core/support/result.hpp"

namespace kiln::runtime {

/// The positions of all parameters: first those of the `count` arguments, then those that are left
/// out. `keywords` is as for `detail::launch_interpreted`. A failure starts with the kernel's name
/// and the names of its parameters.
core::result<std::vector<std::size_t>> order_of_call(const core::kernel& target, std::size_t count,
                                                     std::string_view keywords);

} // namespace kiln::runtime
