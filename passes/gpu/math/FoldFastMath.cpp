// A loop's bound or a divisor may be such a call, and is worth much more as a constant. The
// accurate value is within the approximation's error. This runs only before variants are made, so
// that all of them get the same value.
//
//   %steps = call float @__nv_fast_log2f(float 16.0)   ; before
//   4.0                                                ; after
#include "passes/gpu/math/FoldFastMath.h"

#include "passes/ir/Math.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace kiln {
namespace {

/// Elsewhere an approximation has its own rules: `__powf` of a negative base is NaN, for example.
bool isOrdinary(const Value* number) {
  const auto* constant = dyn_cast_if_present<ConstantFP>(number);
  return constant && constant->getValue().isNormal() && !constant->isNegative();
}

Constant* evaluate(CallInst& call) {
  StringRef name = call.getCalledFunction() ? call.getCalledFunction()->getName() : "";
  if (!name.consume_front(libdevicePrefix) || !name.consume_front("fast_") ||
      !name.consume_back("f") || !all_of(call.args(), isOrdinary))
    return nullptr;
  const MathFunction* const math = findMathFunction(name);
  if (!math || math->intrinsic == Intrinsic::not_intrinsic || math->hasPointerResults())
    return nullptr;
  SmallVector<Constant*> arguments;
  for (Value* argument : call.args())
    arguments.push_back(cast<Constant>(argument));
  Constant* const result = ConstantFoldCall(
      &call, Intrinsic::getOrInsertDeclaration(call.getModule(), math->intrinsic, call.getType()),
      arguments);
  return isOrdinary(result) ? result : nullptr;
}

} // namespace

PreservedAnalyses FoldFastMath::run(Function& function, FunctionAnalysisManager& /*analyses*/) {
  PreservedAnalyses preserved = PreservedAnalyses::all();
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (auto* call = dyn_cast<CallInst>(&instruction))
      if (Constant* const value = evaluate(*call)) {
        call->replaceAllUsesWith(value);
        call->eraseFromParent();
        preserved = PreservedAnalyses::allInSet<CFGAnalyses>();
      }
  return preserved;
}

} // namespace kiln
