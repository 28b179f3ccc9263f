// Builds the `asm` call for one statement of inline PTX, in whichever syntax it was written.
#pragma once

#include "passes/ir/InlinePtx.h"
#include "passes/ptx/Text.h"

#include "llvm/IR/IRBuilder.h"

namespace kiln {

/// A primitive that stands before PTX which may involve other threads, until each back end has its
/// copy. It lets the passes that look for barriers and shuffles find the PTX too.
inline constexpr llvm::StringLiteral ptxNotice = "__kiln_ptx_notice";

struct PtxRegister {
  llvm::Type* type;
  llvm::Value* input; ///< null if the text does not read it
  bool isWritten;
};

/// The number by which LLVM's text names each register.
llvm::SmallVector<unsigned> numberRegisters(llvm::ArrayRef<PtxRegister> registers);

/// Gives the new value of each register that is written.
llvm::SmallVector<llvm::Value*> emitStatement(llvm::IRBuilderBase& builder, const PtxText& text,
                                              llvm::ArrayRef<PtxRegister> registers,
                                              PtxEffects effects, bool isCudaSyntax);

/// `value`, but computed before this point and used only after it, as seen from other statements.
llvm::Value* holdInPlace(llvm::IRBuilderBase& builder, llvm::Value* value);

} // namespace kiln
