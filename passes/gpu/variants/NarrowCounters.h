// Gives a variant's loops counters of 32 bits wherever those hold every value.
#pragma once

#include "passes/gpu/variants/Variant.h"

namespace kiln {

/// It must come before loops are unrolled or merged, after which their bounds are hard to see.
void narrowCountersOf(const Variant& variant, llvm::ModuleAnalysisManager& analyses);

} // namespace kiln
