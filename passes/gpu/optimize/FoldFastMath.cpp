// A loop's bound or a divisor may be such a call, and is worth much more as a constant. Only powers
// of two are folded, to their exact results, which are within any approximation's error. This runs
// only before variants are made, so that all of them get the same value.
//
//   %steps = call float @__nv_fast_log2f(float 16.0)   ; before
//   4.0                                                ; after
#include "passes/gpu/optimize/FoldFastMath.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

#include <cmath>

using namespace llvm;

namespace kiln {
namespace {

/// Of a normal, positive power of two.
std::optional<int> exponentOf(const Value* number) {
  const auto* constant = dyn_cast<ConstantFP>(number);
  if (!constant || !constant->getValue().isNormal() ||
      constant->getValue().getExactLog2() == INT_MIN)
    return std::nullopt;
  return constant->getValue().getExactLog2();
}

Constant* evaluate(CallInst& call) {
  constexpr double largestExponent = 126;
  const StringRef name = call.getCalledFunction() ? call.getCalledFunction()->getName() : "";
  const bool isPower = name == "__nv_fast_powf";
  const std::optional<int> exponent =
      isPower || name == "__nv_fast_log2f" ? exponentOf(call.getArgOperand(0)) : std::nullopt;
  if (!exponent)
    return nullptr;
  if (!isPower)
    return ConstantFP::get(call.getType(), *exponent);
  const auto* power = dyn_cast<ConstantFP>(call.getArgOperand(1));
  if (!power || !power->getValue().isInteger())
    return nullptr;
  const double total = power->getValue().convertToDouble() * *exponent;
  return std::abs(total) <= largestExponent ? ConstantFP::get(call.getType(), std::exp2(total))
                                            : nullptr;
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
