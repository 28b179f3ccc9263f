// Defect of LLVM 22.
//
// LLVM does not know that the carry flag may go from one statement of inline PTX to the next. It
// may put a sum of `__int128`s, libdevice's PTX or a call between them. So the flag is kept in a
// register, and set again from that wherever something else may have set it.
//
//   add.cc.u32 %r1, %r2, %r3;        // the user's
//   addc.u32 %kiln_carry, 0, 0;      // added
//   add.cc.s64 %rd1, %rd2, %rd3;     // LLVM's
//   addc.cc.s64 %rd4, %rd5, %rd6;
//   { .reg .b32 %sum; add.cc.u32 %sum, %kiln_carry, -1; }    // added
//   addc.u32 %r4, %r5, 0;            // the user's
#include "passes/gpu/workarounds/PtxFunction.h"
#include "passes/gpu/workarounds/Workarounds.h"
#include "passes/ptx/Carries.h"

using namespace llvm;

namespace kiln {
namespace {

bool maySetFlag(const PtxInstruction& instruction) {
  return instruction.name() == "call" || instruction.opcode.contains(".cc.");
}

} // namespace

void keepCarriesOfInlinePtx(PtxFunction& function) {
  if (none_of(function.instructions, maySetFlag))
    return;
  SmallVector<PtxInstruction*> setters, cutOff;
  bool flagIsTheUsers = false;
  for (PtxInstruction& instruction : function.instructions) {
    flagIsTheUsers &= !instruction.followsLabel && !maySetFlag(instruction);
    const CarryUse use = carryUseOf(instruction.usersText);
    if (use.takes && !flagIsTheUsers)
      cutOff.push_back(&instruction);
    if (use.sets)
      setters.push_back(&instruction);
    flagIsTheUsers |= use.takes || use.sets;
  }
  if (setters.empty() || cutOff.empty())
    return;
  function.prologue += ".reg .b32 %kiln_carry; mov.b32 %kiln_carry, 0; ";
  for (PtxInstruction* setter : setters)
    setter->after += "addc.u32 %kiln_carry, 0, 0; ";
  for (PtxInstruction* taker : cutOff)
    taker->before += ".reg .b32 %sum; add.cc.u32 %sum, %kiln_carry, -1; ";
}

} // namespace kiln
