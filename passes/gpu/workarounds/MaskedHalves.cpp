// Defect of `ptxas` 13.0.
//
// When a half that was converted or approximated is masked with a constant, and then becomes the
// low part of a word, `ptxas` drops the mask. So the magnitude of a converted number keeps its
// sign.
//
//   cvt.rn.f16.f32 %rs1, %r1;
//   and.b16 %rs2, %rs1, 32767;                                                     // before
//   { and.b16 %rs2, %rs1, 32767; cvt.u64.u16 %long, %rs2; cvt.u16.u64 %rs2, %long; }  // after
//   mov.b32 %r2, {%rs2, %rs3};
#include "passes/gpu/workarounds/PtxCopies.h"
#include "passes/gpu/workarounds/PtxVisibleBits.h"
#include "passes/gpu/workarounds/Workarounds.h"

using namespace llvm;

namespace kiln {

void shieldMaskedHalves(PtxFunction& function) {
  const PtxRegisters halves = registersWithBitsOfHalves(function);
  const RegisterCopies copies(function);
  PtxRegisters masked;
  for (const PtxInstruction& instruction : function.instructions)
    if (instruction.name() == "and")
      masked.insert(copies.commonName(instruction.operands[0]));

  for (PtxInstruction& instruction : function.instructions) {
    if (instruction.results.size() != 1 || registerBits(instruction.results[0]) != 16 ||
        !halves.contains(instruction.results[0]))
      continue;
    // `nan-signs` makes a mask of `abs`. A wider mask is shielded where it is cut to a half.
    if (instruction.name() == "and" || StringRef(instruction.replacement).starts_with("and") ||
        (instruction.name() == "cvt" &&
         masked.contains(copies.commonName(instruction.operands[1]))))
      instruction.shieldResults();
  }
}

} // namespace kiln
