// Lets the host's code link without an import; WeakenImports.cpp says how.
#pragma once

#include "llvm/IR/Function.h"

namespace kiln {

void weakenImport(llvm::Function& import);

} // namespace kiln
