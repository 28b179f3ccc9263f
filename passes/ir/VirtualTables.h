// The virtual tables of kernels.
#pragma once

#include "passes/ir/Kernels.h"

namespace kiln {

/// Also those that serve while a virtual base is constructed, but not the host's.
inline bool isVirtualTable(const llvm::GlobalVariable& variable) {
  return variable.hasInitializer() &&
         (isOutlined(variable) || variable.getParent()->getTargetTriple().isNVPTX()) &&
         (variable.getName().starts_with("_ZTV") || variable.getName().starts_with("_ZTC"));
}

inline llvm::SmallVector<llvm::GlobalVariable*> virtualTablesOf(llvm::Module& module) {
  return llvm::to_vector(
      llvm::make_pointer_range(llvm::make_filter_range(module.globals(), isVirtualTable)));
}

} // namespace kiln
