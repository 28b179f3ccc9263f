// Defect of LLVM 22, on every target.
//
// `instcombine` tests a bitcast value for zero by masking its source, which it takes for an
// integer. If a `half` was reinterpreted as a `bfloat` or the other way round, that makes invalid
// IR. Such a cast can appear at any time, so a function that has both types compares only behind a
// fence.
//
//   %y = bitcast half %x to bfloat
//   fcmp une bfloat %y, 0.0                             ; before
//   fcmp une bfloat (llvm.arithmetic.fence %y), 0.0     ; after
#include "passes/gpu/workarounds/FencedComparisons.h"
#include "passes/gpu/workarounds/Workarounds.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace kiln {
namespace {

bool uses(const Function& function, Type::TypeID type) {
  return any_of(instructions(function), [&](const Instruction& each) {
    return any_of(each.operand_values(), [&](const Value* operand) {
      return operand->getType()->getScalarType()->getTypeID() == type;
    });
  });
}

} // namespace

void fenceReinterpretedHalves(Function& function) {
  if (!uses(function, Type::BFloatTyID) || !uses(function, Type::HalfTyID))
    return;
  fenceComparisons(function, [](Value* side, Value* /*other*/) {
    return side->getType()->getScalarSizeInBits() <= 64 && !isa<ConstantData>(side);
  });
}

} // namespace kiln
