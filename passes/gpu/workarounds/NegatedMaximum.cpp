// Defect of `ptxas` 13.0; 13.5 is right.
//
// If a loop negates a variable that starts as 2147483647, `ptxas` takes it never to change. So a
// negation of what may be a constant is shielded, which costs nothing.
//
//   neg.s32 %r1, %r2;                                                      // before
//   { neg.s32 %r1, %r2; cvt.u64.u32 %long, %r1; cvt.u32.u64 %r1, %long; }  // after
#include "passes/gpu/workarounds/PtxConstants.h"
#include "passes/gpu/workarounds/Workarounds.h"

using namespace llvm;

namespace kiln {

void shieldNegatedConstants(PtxFunction& function) {
  PossibleConstants constants(function);
  for (PtxInstruction& instruction : function.instructions)
    if (is_contained({"neg.s32", "sub.s32"}, instruction.opcode) &&
        all_of(drop_begin(instruction.operands),
               [&](StringRef operand) { return constants.contains(operand); }))
      instruction.shieldResults();
}

} // namespace kiln
