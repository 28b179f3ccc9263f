// Rebuilds the user's indices from the real ones, so that the same indices run in another shape.
// core/variants/reshaping.hpp has the launch's half of each layout.
//
// The functions that prepare for merging return the seed of `StrandAnalysis`, with strand 0's
// value. Nothing may fold that before the other strands are added.
#pragma once

#include "passes/gpu/merging/Axes.h"
#include "passes/gpu/variants/Variant.h"

namespace kiln {

/// Each thread stands for `strands` neighbours along `axis`, in a block that is so much shorter.
llvm::Instruction* shortenBlocks(llvm::Function& code, const Axis& axis, unsigned strands);

/// The same along x, but each warp stands for `strands` neighbouring warps. So every access still
/// touches what it did, in global memory and in the banks of shared memory.
llvm::Instruction* interleaveWarps(llvm::Function& code, unsigned strands);

/// Puts several of the user's blocks side by side along the real y axis. The variant takes
/// `grid_width`.
void packBlocks(const Variant& variant);

/// Puts the variant's `packed_blocks` of the user's blocks along the real z axis, where each must
/// lie within a warp. The variant takes `grid_width`, and must use no dynamic shared memory.
void packBlocksInWarps(const Variant& variant);

/// What a variant must take for `runInAnyBlock`.
const core::hidden_argument_list& argumentsForAnyBlock();

/// Lets the launch choose x and y of the blocks, for a kernel whose threads have nothing to do with
/// each other. Follows the variant's `swaps_axes`, and prepares for its `merged_threads` and
/// `merged_rows`.
void runInAnyBlock(Variant& variant, llvm::ModuleAnalysisManager& analyses);

} // namespace kiln
