// Evaluates `__powf` and its kin where their arguments are constants.
#pragma once

#include "llvm/IR/PassManager.h"

namespace kiln {

struct FoldFastMath : llvm::PassInfoMixin<FoldFastMath> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager&);
};

} // namespace kiln
