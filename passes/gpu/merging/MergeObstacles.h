// What keeps a kernel's threads from being merged: anything that would let them tell, or would make
// the merged kernel slower.
#pragma once

#include "passes/gpu/merging/Strands.h"

namespace kiln {

struct Obstacle {
  const llvm::Instruction* where;
  std::string reason; ///< completes "threads are not merged, because ..."
};

/// What no number of strands gets past.
std::optional<Obstacle> findForbiddenOperation(const llvm::Function& kernel);

/// `analysis` has a warp's worth of strands.
std::optional<Obstacle> findObstacleInWarp(llvm::Function& kernel, const StrandAnalysis& analysis,
                                           unsigned strands);

std::optional<Obstacle> findObstacleInRegions(const StrandAnalysis& analysis);

/// Such as "this load of 'x'", for a remark.
std::string describeAccess(const llvm::Instruction& access);

/// Whether a thread can tell which warp it is in, by one of the operations that may be merged.
bool usesWarp(const llvm::Function& kernel);

/// A grid's barrier is one for each block too.
bool isBlockBarrier(const llvm::Instruction& instruction);

/// Whether the threads of a block have anything in common but their indices.
bool usesBlock(const llvm::Function& kernel);
llvm::SmallVector<llvm::GlobalVariable*> sharedVariablesOf(const llvm::Function& kernel);

} // namespace kiln
