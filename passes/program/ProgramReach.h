// All that some kernels reach, across the files of a program.
#pragma once

#include "passes/program/Program.h"

namespace kiln {

/// Each global that their code mentions, in a repeatable order, with the one that it stands for:
/// a definition, or the first declaration of something that no file defines.
using ProgramReach = llvm::MapVector<llvm::GlobalValue*, llvm::GlobalValue*>;

/// Fails if a file calls a function as another type than it has.
llvm::Expected<ProgramReach> reachedInProgram(const Program& program,
                                              llvm::ArrayRef<llvm::Function*> kernels);

/// What a kernel's copy of the variable starts as; null if it belongs to the host.
llvm::Constant* contentsToCopy(llvm::GlobalVariable& variable);

} // namespace kiln
