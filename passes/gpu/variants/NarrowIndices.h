// Makes a variant compute in 32 bits wherever that gives the same.
#pragma once

#include "passes/gpu/variants/Variant.h"

namespace kiln {

/// This is one of the code generator's last steps, so it has no analysis manager. It keeps the
/// control flow, and leaves any other function than a variant alone.
void narrowIndicesOf(llvm::Function& function);

/// The same for minima and maxima alone, which hide no address from LLVM, and so can come early.
void narrowExtremesOf(const Variant& variant);

} // namespace kiln
