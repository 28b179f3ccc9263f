// What keeps a kernel's threads from being merged: anything that would let them tell, or would make
// the merged kernel slower.
#pragma once

#include "passes/variants/Lanes.h"

namespace kiln {

struct Obstacle {
  const llvm::Instruction* where;
  std::string reason; ///< completes "threads are not merged, because ..."
};

/// What no number of lanes gets past.
std::optional<Obstacle> findForbiddenOperation(const llvm::Function& kernel);

/// `analysis` has a warp's worth of lanes.
std::optional<Obstacle> findObstacleInWarp(llvm::Function& kernel, const LaneAnalysis& analysis,
                                           unsigned lanes);

std::optional<Obstacle> findObstacleInRegions(const LaneAnalysis& analysis);

bool isBlockBarrier(const llvm::Instruction& instruction);

/// Whether the threads of a block have anything in common but their indices.
bool usesBlock(const llvm::Function& kernel);

} // namespace kiln
