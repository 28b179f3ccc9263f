// A loop of one block that steps an index up to a bound, as grid-stride and block-stride loops do.
#pragma once

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"

namespace kiln {

/// `do { ...; index += step; } while (index below bound);`
struct Stride {
  llvm::PHINode* index;
  llvm::Value* step;
  llvm::Value* bound;
  llvm::ICmpInst::Predicate below;
};

/// Nothing unless the loop loads from global memory, its body may be copied, and its index is wide
/// enough to count the copies.
std::optional<Stride> findStride(const llvm::Loop& loop);

} // namespace kiln
