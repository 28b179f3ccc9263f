// Warp operations among merged threads. The 32 threads that the user sees as a warp are a group of
// 32 / lanes real ones.
#pragma once

#include "llvm/IR/IRBuilder.h"

namespace kiln {

inline constexpr unsigned warpSize = 32;

bool isShuffle(const llvm::Instruction& instruction);

/// Whether this is a shuffle over the whole warp, by a constant, that `shuffleLanes` can do.
bool isMergeableShuffle(const llvm::Instruction& instruction, unsigned lanes);

llvm::Value* shuffledValueOf(llvm::CallInst& shuffle);

/// What `shuffle` gives each lane, for each lane's `values`.
llvm::SmallVector<llvm::Value*> shuffleLanes(llvm::IRBuilderBase& builder, llvm::CallInst& shuffle,
                                             llvm::ArrayRef<llvm::Value*> values);

/// Lanes often shuffle equal values, or ones that are not used. Returns whether any did.
bool dropNeedlessShuffles(llvm::Function& merged);

} // namespace kiln
