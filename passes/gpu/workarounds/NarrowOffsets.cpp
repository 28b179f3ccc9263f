// Defect of `ptxas` 13.0 to 13.5.
//
// When a 16-bit sum is extended to 64 bits and added to an address, `ptxas` moves the sum's
// constant into the access, and so forgets that the sum wraps. It does not if the extension takes
// two steps, which are one to the hardware.
//
//   add.s16 %rs2, %rs1, 3;
//   cvt.u64.u16 %rd1, %rs2;                                // before
//   { cvt.u32.u16 %word, %rs2; cvt.u64.u32 %rd1, %word; }  // after
#include "passes/gpu/workarounds/PtxFunction.h"
#include "passes/gpu/workarounds/Workarounds.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace kiln {

void extendNarrowOffsetsTwice(PtxFunction& function) {
  for (PtxInstruction& extension : function.instructions) {
    if (!is_contained({"cvt.u64.u16", "cvt.u64.u8"}, extension.opcode) ||
        !extension.replacement.empty())
      continue;
    extension.before += formatv(".reg .b32 %word; cvt.u32.{0} %word, {1}; ", extension.type(),
                                extension.operands[1]);
    extension.substitute({{extension.type(), "u32"}, {extension.operands[1], "%word"}});
  }
}

} // namespace kiln
