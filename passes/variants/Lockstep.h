// Makes one thread do the work of several.
#pragma once

#include "passes/variants/Lanes.h"

#include "llvm/Analysis/LoopInfo.h"

namespace kiln {

/// Rewrites the function that `analysis` is of, so that it runs all lanes. Every divergent region
/// has a join and holds nothing convergent, and blocks end in `br` or `ret`.
void runLanesInStep(llvm::Function& function, const LaneAnalysis& analysis);

/// Whether this is the rarely used loop in which lanes that disagree take turns.
bool isFallbackLoop(const llvm::Loop& loop);

} // namespace kiln
