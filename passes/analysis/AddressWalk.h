// Follows a variable's address through local variables and the functions that its module defines.
#pragma once

#include "llvm/IR/GlobalVariable.h"

namespace kiln {

/// Whether the module's code only reads through the address, and leaves it nowhere else.
bool isOnlyRead(const llvm::GlobalVariable& variable);

} // namespace kiln
