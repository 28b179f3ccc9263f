// Defect of `ptxas` 13.0; 13.5 is right.
//
// `ptxas` takes `(x << k) - (x >> (64 - k))` for a rotation, and also the sum where the right shift
// is arithmetic. It does not recognise a product. LLVM has its own instructions for true rotations.
//
//   shr.u64 %rd2, %rd1, 56;
//   shl.b64 %rd3, %rd1, 8;                                          // before
//   { shl.b64 %factor, 1, 8; mul.lo.s64 %rd3, %rd1, %factor; }      // after
#include "passes/gpu/workarounds/PtxConstants.h"
#include "passes/gpu/workarounds/PtxCopies.h"
#include "passes/gpu/workarounds/Workarounds.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace kiln {

void breakFalseRotations(PtxFunction& function) {
  const RegisterCopies copies(function);
  DenseMap<StringRef, SmallVector<StringRef, 1>> rightCounts;
  for (const PtxInstruction& shift : function.instructions)
    if (shift.opcode == "shr.u64" || shift.opcode == "shr.s64")
      rightCounts[copies.commonName(shift.operands[1])].push_back(shift.operands[2]);

  PossibleConstants constants(function);
  const auto mayMakeWhole = [&](StringRef left, StringRef right) {
    unsigned leftCount = 0, rightCount = 0;
    return to_integer(left, leftCount) && to_integer(right, rightCount)
               ? leftCount + rightCount == 64
               : constants.contains(left) && constants.contains(right);
  };
  for (PtxInstruction& shift : function.instructions) {
    if (shift.opcode != "shl.b64" ||
        none_of(rightCounts.lookup(copies.commonName(shift.operands[1])),
                [&](StringRef right) { return mayMakeWhole(shift.operands[2], right); }))
      continue;
    shift.before += formatv(".reg .b64 %factor; shl.b64 %factor, 1, {0}; ", shift.operands[2]);
    shift.replacement =
        formatv("mul.lo.s64 \t{0}, {1}, %factor;", shift.operands[0], shift.operands[1]);
  }
}

} // namespace kiln
