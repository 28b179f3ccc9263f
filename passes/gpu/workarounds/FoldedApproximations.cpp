// Quirk of `ptxas` 13.0 to 13.5.
//
// `ptxas` evaluates an approximate instruction whose operand is a constant, and gets other last
// bits than the hardware would. libdevice's exact functions are built on these instructions too. An
// operand may be constant in one variant only, as when its loop is unrolled there, and the choice
// of variant would show. So such an operand goes through a `prmt`, which `ptxas` does not evaluate.
//
//   ex2.approx.ftz.f32 %r2, %r1;                                              // before
//   { prmt.b32 %held, %r1, 0, 0x3210; ex2.approx.ftz.f32 %r2, %held; }        // after
//
// Operands that depend on memory, a kernel's parameters or a thread's index are left alone.
#include "passes/gpu/workarounds/PtxConstants.h"
#include "passes/gpu/workarounds/Workarounds.h"

using namespace llvm;

namespace kiln {

void keepApproximationsUnfolded(PtxFunction& function) {
  PossibleConstants constants(function);
  const auto approximates = [](StringRef text) {
    return text.contains(".approx") || text.contains(".full");
  };
  for (PtxInstruction& instruction : function.instructions) {
    if (instruction.type() == "f32" && approximates(instruction.opcode))
      constants.hideIn(instruction, instruction.operands.size() - 1); // of a quotient, the divisor
    if (approximates(instruction.usersText))
      for (const StringRef source : instruction.sources)
        if (registerBits(source) == 32 && constants.contains(source))
          instruction.before += ("prmt.b32 " + source + ", " + source + ", 0, 0x3210; ").str();
  }
}

} // namespace kiln
