// Gets CUDA's `asm` statements through a parse for x86. passes/ptx/ImportCudaAsm.cpp does the rest.
#pragma once

#include "clang/Lex/Preprocessor.h"

namespace kiln {

/// Also refuses an `asm` label that names one of LLVM's intrinsics for a GPU.
void respellCudaAsm(clang::Preprocessor& preprocessor);

} // namespace kiln
