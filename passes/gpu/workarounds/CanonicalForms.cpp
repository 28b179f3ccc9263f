// Defect of LLVM 22.
//
// NVPTX crashes on the canonical form of a `bfloat` or of a packed pair, and leaves other numbers
// as they are. All that the operation has to do is to make a NaN quiet.
//
//   %y = call bfloat @llvm.canonicalize(bfloat %x)      ; before
//   %y = select (fcmp uno %x, %x), (or %x, 0x40), %x    ; after, between bitcasts
#include "passes/gpu/workarounds/Workarounds.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {

void canonicalizeByBits(Function& function) {
  replaceInstructions(function, [](Instruction& call, IRBuilder<>& builder) -> Value* {
    Value* number = nullptr;
    if (!match(&call, m_FCanonicalize(m_Value(number))))
      return nullptr;
    Type* const type = call.getType();
    const unsigned precision =
        APFloat::semanticsPrecision(type->getScalarType()->getFltSemantics());
    const APInt quiet = APInt::getOneBitSet(type->getScalarSizeInBits(), precision - 2);
    Value* const bits =
        builder.CreateBitCast(number, type->getWithNewType(builder.getIntNTy(quiet.getBitWidth())));
    Value* const isNan = builder.CreateFCmpUNO(number, number);
    return builder.CreateBitCast(builder.CreateSelect(isNan, builder.CreateOr(bits, quiet), bits),
                                 type);
  });
}

} // namespace kiln
