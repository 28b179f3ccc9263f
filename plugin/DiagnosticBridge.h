// Makes what the passes report into Clang's own diagnostics, with carets and notes.
#pragma once

#include "clang/Frontend/CompilerInstance.h"
#include "llvm/IR/LLVMContext.h"

namespace kiln {

/// Wraps the handler of `context`, which still gets everything that is not Kiln's.
void bridgeDiagnostics(llvm::LLVMContext& context, clang::CompilerInstance& compiler);

} // namespace kiln
