// A function with `[[kiln::fastmath]]` flushes subnormal floats to zero. Functions that differ in
// this are not inlined into each other, so it waits until that is done.
//
//   define void @f() "kiln-fastmath"                                         ; before
//   define void @f() "kiln-fastmath" "denormal-fp-math-f32"="preserve-sign"  ; after
#include "passes/Passes.h"
#include "passes/ir/Kernels.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

/// The attribute does not reach this intrinsic, which takes three more instructions to keep a
/// subnormal result.
Value* flushPowerOfTwo(Instruction& instruction, IRBuilder<>& builder) {
  Value* exponent = nullptr;
  return instruction.getType()->isFloatTy() &&
                 match(&instruction, m_Intrinsic<Intrinsic::nvvm_ex2_approx>(m_Value(exponent)))
             ? builder.CreateUnaryIntrinsic(Intrinsic::nvvm_ex2_approx_ftz, exponent)
             : nullptr;
}

} // namespace

void flushDenormals(Module& module, ModuleAnalysisManager& /*analyses*/) {
  for (Function& function : module) {
    if (!function.hasFnAttribute(mark::fastMath))
      continue;
    function.addFnAttr("denormal-fp-math-f32", DenormalMode::getPreserveSign().str());
    replaceInstructions(function, flushPowerOfTwo);
  }
}

} // namespace kiln
