// What to change in a call that no overload takes.
#pragma once

#include "core/manifest/manifest.hpp"
#include "core/types/type.hpp"

namespace kiln::runtime {

/// A line for each argument that does not fit the `parameters` of the nearest candidate, each
/// after a line break.
std::string remedy(std::span<const core::parameter> parameters,
                   std::span<const core::type> arguments);

} // namespace kiln::runtime
