// Defect of `ptxas` 13.0 to 13.5.
//
// When results of arithmetic on halves are extended to 64 bits, shifted and joined, `ptxas` may mix
// up the two words of the result. It does not if each half is extended by packing it with zeros.
//
//   sub.rn.f16 %rs3, %rs1, %rs2;
//   cvt.u64.u16 %rd1, %rs3;              // before
//   mov.b64 %rd1, {%rs3, 0, 0, 0};       // after
#include "passes/gpu/workarounds/PtxVisibleBits.h"
#include "passes/gpu/workarounds/Workarounds.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace kiln {

void extendHalvesByPacking(PtxFunction& function) {
  auto extensions = make_filter_range(function.instructions, [](const PtxInstruction& each) {
    return each.opcode == "cvt.u64.u16" && registerBits(each.operands[1]) == 16;
  });
  if (extensions.empty())
    return;
  const PtxRegisters halves = registersWithBitsOfHalves(function);
  for (PtxInstruction& extension : extensions)
    if (halves.contains(extension.operands[1]))
      extension.replacement =
          formatv("mov.b64 \t{0}, {{{1}, 0, 0, 0};", extension.operands[0], extension.operands[1]);
}

} // namespace kiln
