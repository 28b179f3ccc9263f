// Starts the loads of several iterations of a grid-stride loop before their stores.
#pragma once

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"

namespace kiln {

/// The step of a loop whose loads lead must be from 1 to this.
inline constexpr uint64_t maxLeadingStep = UINT32_MAX;

/// Whether stores hold back the distant loads of `loop`, though none can change what one reads in
/// the next few iterations. The loop has one block, and `index` is what it steps.
bool shouldLeadLoads(const llvm::Loop& loop, const llvm::PHINode& index, llvm::AAResults& aliases);

/// `block` holds some copies of such a loop's body.
void leadLoads(llvm::BasicBlock& block);

} // namespace kiln
