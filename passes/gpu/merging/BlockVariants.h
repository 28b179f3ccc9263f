// Further forms of a `merged` variant that keeps its blocks.
#pragma once

#include "passes/gpu/variants/Variant.h"

namespace kiln {

/// Adds `packed` and `cached`, where they may pay.
void addBlockVariants(const Variant& merged, llvm::ModuleAnalysisManager& analyses);

} // namespace kiln
