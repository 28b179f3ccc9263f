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

/// libdevice tests a `double` for zero by comparing its high word as a `float`, which would flush.
Value* testHighWordAsInteger(Instruction& instruction, IRBuilder<>& builder) {
  Value* word = nullptr;
  const auto asFloat =
      m_BitCast(m_CombineAnd(m_Intrinsic<Intrinsic::nvvm_d2i_hi>(), m_Value(word)));
  const auto fenced = m_Intrinsic<Intrinsic::arithmetic_fence>(asFloat); // by a workaround
  CmpPredicate test;
  if (!match(&instruction, m_FCmp(test, m_CombineOr(asFloat, fenced), m_AnyZeroFP())) ||
      (test != CmpInst::FCMP_OEQ && test != CmpInst::FCMP_UNE))
    return nullptr;
  Value* const magnitude = builder.CreateAnd(word, INT32_MAX);
  return test == CmpInst::FCMP_OEQ ? builder.CreateIsNull(magnitude)
                                   : builder.CreateIsNotNull(magnitude);
}

} // namespace

void flushDenormals(Module& module, ModuleAnalysisManager& /*analyses*/) {
  for (Function& function : module) {
    if (!function.hasFnAttribute(mark::fastMath))
      continue;
    function.addFnAttr("denormal-fp-math-f32", DenormalMode::getPreserveSign().str());
    replaceInstructions(function, flushPowerOfTwo);
    replaceInstructions(function, testHighWordAsInteger);
  }
}

} // namespace kiln
