// The user's inline PTX is an `asm` call with PTX's constraints from the first stage on, and a mark
// that tells it from the host's assembly.
//
//   %y = call float asm "ex2.approx.f32 $0, $1;", "=f,f"(float %x) memory(none) "kiln-ptx"="none"
#pragma once

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"

#include <kiln/detail/ptx_layout.hpp>

#include <optional>

namespace kiln {

using PtxEffects = detail::ptx_effects;

/// Nothing unless `instruction` is the user's PTX.
std::optional<PtxEffects> effectsOfPtx(const llvm::Instruction& instruction);
inline bool isInlinePtx(const llvm::Instruction& instruction) {
  return effectsOfPtx(instruction).has_value();
}
inline const llvm::InlineAsm& assemblyOf(const llvm::CallInst& statement) {
  return *llvm::cast<llvm::InlineAsm>(statement.getCalledOperand());
}
llvm::SmallVector<llvm::CallInst*> inlinePtxIn(llvm::Function& function);

/// Also gives the call the attributes from which LLVM learns the same.
void markAsPtx(llvm::CallInst& call, PtxEffects effects);

} // namespace kiln
