// Each pass is one function, in the file of its name.
#pragma once

#include "llvm/IR/Module.h"

namespace kiln {

#define KILN_PASS(NAME, FUNCTION) void FUNCTION(llvm::Module& module);
#include "passes/Passes.def"

} // namespace kiln
