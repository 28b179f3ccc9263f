// Defect of Clang 22.
//
// `__builtin_convertvector` between `_Float16` and `__bf16` becomes an extension or a truncation
// that keeps the width. That is invalid IR, on which every code generator crashes. A `float` holds
// each value of both, so the way through it rounds once.
//
//   %y = fpext <4 x half> %x to <4 x bfloat>                 ; before
//   %y = fptrunc (fpext %x to <4 x float>) to <4 x bfloat>   ; after
#include "passes/gpu/workarounds/Workarounds.h"
#include "passes/rewrite/Rewriting.h"

using namespace llvm;

namespace kiln {

void convertHalvesThroughFloat(Function& function) {
  replaceInstructions(function, [](Instruction& conversion, IRBuilder<>& builder) -> Value* {
    Type* const type = conversion.getType();
    if (!isa<FPExtInst, FPTruncInst>(conversion) || !type->getScalarType()->is16bitFPTy() ||
        !conversion.getOperand(0)->getType()->getScalarType()->is16bitFPTy())
      return nullptr;
    return builder.CreateFPTrunc(
        builder.CreateFPExt(conversion.getOperand(0), type->getWithNewType(builder.getFloatTy())),
        type);
  });
}

} // namespace kiln
