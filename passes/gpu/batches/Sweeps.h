// A sweep is one of several loops that take the same steps over a row, one after another, as the
// three of a softmax do. This finds what a later sweep loads or computes again.
#pragma once

#include "passes/gpu/batches/Strides.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Dominators.h"

namespace kiln {

struct Sweep {
  /// The branch that decides whether to enter the preheader, if there is one.
  llvm::BranchInst* guard;
  llvm::BasicBlock* preheader;
  llvm::BasicBlock* body;
  llvm::BasicBlock* exit;
  Stride stride;
  /// Costly instructions, each with one of an earlier sweep that has the same value in the same
  /// iteration. A thread that runs this sweep has run that one.
  llvm::DenseMap<llvm::Instruction*, llvm::Instruction*> repeated{};
  /// What later sweeps repeat.
  llvm::SmallSetVector<llvm::Instruction*, 8> lent = {};
  /// Its own loads of memory that never changes, at addresses that follow from the index.
  llvm::SmallSetVector<llvm::Instruction*, 4> earlyLoads = {};

  llvm::Value* start() const { return stride.index->getIncomingValueForBlock(preheader); }
};

/// In the order in which they run. Each repeats or lends something.
using Sweeps = llvm::SmallVector<Sweep, 3>;

/// A quick test, for code in any form.
bool mayHaveSweeps(const llvm::Function& code);

/// The loops are in simplified and LCSSA form.
llvm::SmallVector<Sweeps, 1> findSweeps(const llvm::LoopInfo& loops,
                                        const llvm::DominatorTree& dominators);

} // namespace kiln
