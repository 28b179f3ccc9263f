// Where the views are among a kernel's leaves.
#pragma once

#include "core/manifest/views.hpp"

#include "llvm/ADT/StringRef.h"

namespace kiln {

/// The headers call this wherever they give out an element of a `device_array`.
inline constexpr llvm::StringLiteral deviceElementMarker = "__kiln_device_element";

/// A leaf's position is also that of its argument in a flattened kernel.
using View = core::view_leaves;

} // namespace kiln
