// Defect of LLVM 22.
//
// In a function that flushes `float` denormals, NVPTX asks for that in comparisons of `bfloat` too.
// PTX has no such form, and `ptxas` refuses it.
//
//   setp.lt.ftz.bf16 %p1, %rs1, %rs2;  // before
//   setp.lt.bf16 %p1, %rs1, %rs2;      // after
#include "passes/gpu/workarounds/PtxFunction.h"
#include "passes/gpu/workarounds/Workarounds.h"

using namespace llvm;

namespace kiln {

void compareBfloatsWithoutFlushing(PtxFunction& function) {
  for (PtxInstruction& test : function.instructions)
    if (test.name() == "setp" && test.type().starts_with("bf16"))
      test.stopFlushing();
}

} // namespace kiln
