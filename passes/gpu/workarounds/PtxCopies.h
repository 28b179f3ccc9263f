// Which registers `ptxas` may find to hold one value. A phi, a `freeze` and a fence each become a
// `mov`, which it sees through.
#pragma once

#include "passes/gpu/workarounds/PtxFunction.h"

#include "llvm/ADT/EquivalenceClasses.h"

namespace kiln {

class RegisterCopies {
public:
  explicit RegisterCopies(const PtxFunction& function) {
    for (const PtxInstruction& move : function.instructions)
      if (move.name() == "mov" && llvm::all_of(move.operands, registerBits))
        copies.unionSets(move.operands[0], move.operands[1]);
  }

  /// One name for a register and all its copies. Any other operand stands for itself.
  llvm::StringRef commonName(llvm::StringRef operand) const {
    return copies.contains(operand) ? copies.getLeaderValue(operand) : operand;
  }

private:
  llvm::EquivalenceClasses<llvm::StringRef> copies;
};

} // namespace kiln
