// LLVM splits a vector load whose elements are used one by one, and forgets that the memory never
// changes. The parts are joined again later, but would then miss the read-only cache, and could not
// move above a store.
#pragma once

#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/Module.h"

namespace kiln {

/// The kernels' arguments that are accessed, and only by invariant loads.
class ReadOnlyArrays {
public:
  explicit ReadOnlyArrays(llvm::Module& module);

  /// Sound after passes that keep the kernels' meaning: a new load through such an argument stands
  /// for one that was invariant.
  void markLoadsAgain(llvm::Module& module) const;

private:
  llvm::DenseSet<const llvm::Value*> arguments;
};

} // namespace kiln
