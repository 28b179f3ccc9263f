// Defect of LLVM 22, on every target.
//
// `instcombine` turns a comparison of a rounded value into one of the value itself, with the bound
// moved halfway to the next number. For a `bfloat` bound from 2^127 on, that midpoint overflows
// `float`, and the new bound is wrong. A fence, which costs nothing, hides the rounding.
//
//   %r = fptrunc float %x to bfloat
//   fcmp oge bfloat %r, 0xRFF00                                  ; before
//   fcmp oge bfloat (llvm.arithmetic.fence %r), 0xRFF00          ; after
#include "passes/gpu/workarounds/FencedComparisons.h"
#include "passes/gpu/workarounds/Workarounds.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

bool roundsToBfloat(const Instruction& instruction) {
  return isa<FPTruncInst>(instruction) && instruction.getType()->getScalarType()->isBFloatTy();
}

/// `instcombine` may first narrow a `float` or `double` bound, and round it up.
bool isHuge(Value* bound) {
  const APFloat* number = nullptr;
  return match(bound, m_APFloat(number)) && is_contained({126, 127}, ilogb(*number));
}

} // namespace

void fenceHugeBfloatBounds(Function& function) {
  if (none_of(instructions(function), roundsToBfloat))
    return;
  fenceComparisons(function,
                   [](Value* side, Value* other) { return isHuge(other) && !isa<Constant>(side); });
}

} // namespace kiln
