// `[[kiln::device]]` and `[[kiln::constant]]` variables.
#pragma once

#include "passes/ir/Kernels.h"

namespace kiln {

inline bool isConstantVariable(const llvm::GlobalValue& value) {
  return attributeOf(value, mark::constantVariable).has_value();
}

inline void markImmutable(llvm::Module& module, llvm::StringRef symbol) {
  if (llvm::GlobalVariable* variable =
          module.getNamedGlobal(symbol)) // Clang may not have emitted it
    variable->addAttribute(mark::immutable);
}

/// Nothing if `value` has neither tag; empty if the runtime has nothing to do for it.
inline std::optional<llvm::StringRef> variableSymbolOf(const llvm::GlobalValue& value) {
  return attributeOf(value,
                     isConstantVariable(value) ? mark::constantVariable : mark::deviceVariable);
}

} // namespace kiln
