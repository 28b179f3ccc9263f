// Defect of `ptxas` 13.0 to 13.5.
//
// `ptxas` turns `x < 1 ? 1 : x` into a maximum that lets NaNs through, but as one canonical NaN. A
// select must keep the bits of what it picks. So where those can be seen, the constant is hidden.
//
//   setp.lt.f32 %p1, %r1, 0f3F800000;
//   selp.f32 %r2, 0f3F800000, %r1, %p1;                                       // before
//   { prmt.b32 %held1, 0f3F800000, 0, 0x3210; selp.f32 %r2, %held1, %r1, %p1; }  // after
#include "passes/gpu/workarounds/PtxConstants.h"
#include "passes/gpu/workarounds/PtxVisibleBits.h"
#include "passes/gpu/workarounds/Workarounds.h"

using namespace llvm;

namespace kiln {

void keepSelectedNans(PtxFunction& function) {
  PtxRegisters compared;
  for (const PtxInstruction& test : function.instructions)
    if (test.name() == "setp" && test.type() == "f32")
      compared.insert_range(test.sources);
  if (compared.empty())
    return;

  const SetVector<StringRef> visible = registersWithVisibleBits(function, "f32");
  PossibleConstants constants(function);
  for (PtxInstruction& select : function.instructions)
    if (select.name() == "selp" && visible.contains(select.operands[0]) &&
        (compared.contains(select.operands[1]) || compared.contains(select.operands[2])))
      constants.hideIn(select, {1, 2});
}

} // namespace kiln
