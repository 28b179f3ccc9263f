// Defect of LLVM 22.
//
// In a function that flushes `float` subnormals, NVPTX flushes those of `half` too, which are all
// values under 2^-14. It also makes such a `min` or `max` of a select, in some variants only.
//
//   mul.rn.ftz.f16 %rs3, %rs1, %rs2;  // before
//   mul.rn.f16 %rs3, %rs1, %rs2;      // after
#include "passes/gpu/workarounds/PtxFunction.h"
#include "passes/gpu/workarounds/Workarounds.h"

using namespace llvm;

namespace kiln {

void keepSubnormalHalves(PtxFunction& function) {
  for (PtxInstruction& instruction : function.instructions)
    if (instruction.type().starts_with("f16"))
      instruction.stopFlushing();
}

} // namespace kiln
