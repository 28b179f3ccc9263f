// An estimate of the work that a warp gives the cache, which serves global and shared memory.
#pragma once

#include "passes/gpu/merging/Axes.h"

#include "llvm/IR/Function.h"

namespace kiln {

struct Traffic {
  static constexpr int64_t lineBytes = 128;

  struct Access {
    const llvm::Instruction* instruction; ///< the rest stays valid when this has been erased
    int64_t bytes;
    std::optional<int64_t> step; ///< in bytes, from one thread to the next
    bool isGather;               ///< its address depends on what another access loaded
    double count;                ///< more in a loop
  };

  /// For a warp whose threads are neighbours along `axis`. Leaves out the loops that merged threads
  /// seldom run.
  explicit Traffic(llvm::Function& kernel, const Axis& axis = xAxis);

  double instructions() const;
  /// With those of shared memory.
  double allInstructions() const;
  /// The cache lines that the accesses touch. One without a step is taken to move on by
  /// `unknownStep`, as a clamped or wrapped index does.
  double lines(int64_t unknownStep) const { return lines(unknownStep, unknownStep); }
  /// The same with another guess for gathers.
  double lines(int64_t unknownStep, int64_t stepOfGathers) const;
  /// The cycles that shared memory takes: an access takes one for each word in its busiest bank.
  double bankCycles(int64_t unknownStep) const;
  /// The access that takes the most of those. There must be one.
  const llvm::Instruction& worstInBanks(int64_t unknownStep) const;

  /// A load in a loop for which each thread needs a cache line of its own, if there is one.
  const llvm::Instruction* walkAlongOwnRow() const;
  /// A store to a part of a struct that is too large for one access, if there is one.
  const llvm::Instruction* sparseStore() const;
  /// Whether its loops spend far longer on divisions, roots and maths functions than on what each
  /// thread loads for itself. Those have branches, so strands could not overlap them.
  bool isBoundByArithmetic() const;

  double slowOperationsInLoops = 0;
  llvm::SmallVector<Access> accesses; ///< of global memory
  llvm::SmallVector<Access> sharedAccesses;
};

} // namespace kiln
