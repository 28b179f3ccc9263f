// Defect of LLVM 22.
//
// A funnel shift or rotation takes its count modulo the width. If that is over 64 bits and no power
// of two, NVPTX asks a library for the remainder, and crashes since it has none.
//
//   %s = fshl i65 %high, %low, %n                              ; before
//   %s = or (shl %high, %r), (lshr (lshr %low, 1), 64 - %r)    ; after, where %r is %n % 65
#include "passes/gpu/workarounds/Workarounds.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace kiln {
namespace {

/// By long division, since LLVM has expanded wide divisions by now.
Value* moduloWidth(IRBuilder<>& builder, Value* count) {
  constexpr unsigned digitBits = 32;
  const unsigned width = count->getType()->getScalarSizeInBits();
  Type* const word = count->getType()->getWithNewBitWidth(2 * digitBits);
  count = builder.CreateFreeze(count);
  Value* remainder = Constant::getNullValue(word);
  for (const uint64_t place : reverse(seq<uint64_t>(divideCeil(width, digitBits)))) {
    Value* const digit =
        builder.CreateAnd(builder.CreateTrunc(builder.CreateLShr(count, place * digitBits), word),
                          maxUIntN(digitBits));
    remainder = builder.CreateURem(builder.CreateOr(builder.CreateShl(remainder, digitBits), digit),
                                   ConstantInt::get(word, width));
  }
  return builder.CreateZExt(remainder, count->getType());
}

} // namespace

void expandOddFunnelShifts(Function& function) {
  replaceInstructions(function, [](Instruction& instruction, IRBuilder<>& builder) -> Value* {
    const auto* shift = dyn_cast<IntrinsicInst>(&instruction);
    const unsigned width = instruction.getType()->getScalarSizeInBits();
    if (!shift || !is_contained({Intrinsic::fshl, Intrinsic::fshr}, shift->getIntrinsicID()) ||
        width <= 64 || isPowerOf2_32(width))
      return nullptr;
    Value *const high = shift->getArgOperand(0), *const low = shift->getArgOperand(1);
    Value* const count = moduloWidth(builder, shift->getArgOperand(2));
    // The other side moves in two steps, since a shift by the whole width is poison.
    Value* const rest = builder.CreateSub(ConstantInt::get(shift->getType(), width - 1), count);
    const bool isLeft = shift->getIntrinsicID() == Intrinsic::fshl;
    Value* const upper = isLeft ? builder.CreateShl(high, count)
                                : builder.CreateShl(builder.CreateShl(high, 1), rest);
    Value* const lower = isLeft ? builder.CreateLShr(builder.CreateLShr(low, 1), rest)
                                : builder.CreateLShr(low, count);
    return builder.CreateOr(upper, lower);
  });
}

} // namespace kiln
