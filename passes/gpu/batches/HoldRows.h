#pragma once

#include "passes/gpu/variants/Variant.h"

namespace kiln {

/// Adds `held`, if the merged threads go over a row several times.
void addHeldVariant(const Variant& merged, llvm::ModuleAnalysisManager& analyses);

} // namespace kiln
