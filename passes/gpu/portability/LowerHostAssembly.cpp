// Portable libraries hold a little inline assembly that has a plain meaning: comments, barriers to
// the optimiser, and the minimum, maximum and fused multiply-add whose operands Eigen pins.
//
//   %r = call <4 x float> asm "maxps $1, $0", "=x,x,0"(%a, %b)  ; before
//   %r = select (fcmp ogt %b, %a), %b, %a                       ; after
//
// Any other assembly stays, to be reported.
#include "passes/Passes.h"
#include "passes/gpu/portability/VectorElements.h"
#include "passes/ir/Kernels.h"
#include "passes/ptx/CudaSyntax.h"
#include "passes/ptx/Statement.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace kiln {
namespace {

bool doesNothing(StringRef text) {
  return all_of(split(text, '\n'), [](StringRef line) {
    line = line.split('#').first.trim(" \t;");
    return line.empty() || is_contained({"nop", "pause", "rep; nop", "rep nop"}, line);
  });
}

/// The argument that the operand `$number` is read from; null for a pure output.
Value* inputOf(CallInst& call, const InlineAsm::ConstraintInfoVector& constraints, size_t number) {
  if (number >= constraints.size())
    return nullptr;
  const InlineAsm::ConstraintInfo& constraint = constraints[number];
  if (constraint.Type == InlineAsm::isOutput) {
    const int tied = constraint.isMultipleAlternative
                         ? constraint.multipleAlternatives.front().MatchingInput
                         : constraint.MatchingInput;
    return tied < 0 ? nullptr : inputOf(call, constraints, tied);
  }
  const auto position = count_if(ArrayRef(constraints).take_front(number),
                                 [](const auto& earlier) { return earlier.hasArg(); });
  return constraint.hasArg() ? call.getArgOperand(position) : nullptr;
}

/// Keeps -ffast-math from cancelling the likes of `(x + big) - big`.
Value* hide(IRBuilder<>& builder, Value* value) {
  const bool mayReassociate =
      any_of(instructions(*builder.GetInsertBlock()->getParent()), [](const Instruction& other) {
        return isa<FPMathOperator>(other) && other.hasAllowReassoc();
      });
  return mayReassociate && value->getType()->isFPOrFPVectorTy()
             ? builder.CreateArithmeticFence(value, value->getType())
             : value;
}

/// Each output is what went in.
void passThrough(CallInst& call, const InlineAsm::ConstraintInfoVector& constraints, bool holds) {
  IRBuilder<> builder(&call);
  Value* result = call.getType()->isVoidTy() ? nullptr : UndefValue::get(call.getType());
  unsigned inMemory = 0;
  unsigned inResult = 0;
  for (const auto& [number, constraint] : enumerate(constraints)) {
    if (constraint.Type != InlineAsm::isOutput)
      break;
    Value* input = inputOf(call, constraints, number);
    const unsigned position = constraint.isIndirect ? inMemory++ : inResult++;
    if (!input)
      continue;
    input = hide(builder, holds ? holdInPlace(builder, input) : input);
    if (constraint.isIndirect) {
      builder.CreateAlignedStore(input, call.getArgOperand(position), Align(1));
      continue;
    }
    const bool isOneOfMany = call.getType()->isStructTy();
    Type* type = isOneOfMany ? call.getType()->getStructElementType(position) : call.getType();
    input = type->isIntegerTy() && input->getType()->isIntegerTy()
                ? builder.CreateZExtOrTrunc(input, type)
                : builder.CreateBitOrPointerCast(input, type);
    result = isOneOfMany ? builder.CreateInsertValue(result, input, position) : input;
  }
  if (cast<InlineAsm>(call.getCalledOperand())->getConstraintString().contains("~{memory}"))
    builder.CreateCall(InlineAsm::get(FunctionType::get(builder.getVoidTy(), /*isVarArg=*/false),
                                      "", "~{memory}", /*hasSideEffects=*/true));
  if (result)
    call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

void lowerArithmetic(CallInst& call, StringRef text,
                     const InlineAsm::ConstraintInfoVector& constraints) {
  // The sources come last first; without VEX, the destination is also the first source.
  static const Regex pattern(R"(^v?(min|max|fmadd231)p[sd] \$([0-9]), \$([0-9])(, \$0)?$)");
  SmallVector<StringRef> parts;
  if (!pattern.match(text, &parts) || !call.getType()->isFPOrFPVectorTy())
    return;
  Value* second = inputOf(call, constraints, parts[2].front() - '0');
  Value* first = inputOf(call, constraints, parts[3].front() - '0');
  const bool isFused = parts[1] == "fmadd231";
  Value* addend = isFused ? inputOf(call, constraints, 0) : first;
  if (any_of(std::array{first, second, addend},
             [&](const Value* input) { return !input || input->getType() != call.getType(); }))
    return;
  IRBuilder<> builder(&call);
  call.replaceAllUsesWith(isFused ? builder.CreateFMA(first, second, addend)
                                  : buildX86Extreme(builder, parts[1] == "max", first, second));
  call.eraseFromParent();
}

/// CUDA code keeps a register's uses behind the wait for an asynchronous instruction with
/// `asm volatile("" : "+f"(x))`.
bool mayWaitForRegisters(const Function& function) {
  return any_of(instructions(function),
                [](const Instruction& each) { return effectsOfPtx(each) == PtxEffects::any; });
}

} // namespace

void lowerHostAssembly(Module& module, ModuleAnalysisManager& /*analyses*/) {
  const bool mayWait = any_of(module, mayWaitForRegisters);
  for (Function* function : outlinedFunctions(module)) {
    for (Instruction& instruction : make_early_inc_range(instructions(*function))) {
      auto* call = dyn_cast<CallInst>(&instruction);
      if (!call || !call->isInlineAsm() || isInlinePtx(*call))
        continue;
      const auto& assembly = *cast<InlineAsm>(call->getCalledOperand());
      if (doesNothing(assembly.getAsmString()) || hasOnlyComments(assembly.getAsmString()))
        passThrough(*call, assembly.ParseConstraints(), mayWait && assembly.hasSideEffects());
      else
        lowerArithmetic(*call, assembly.getAsmString(), assembly.ParseConstraints());
    }
  }
}

} // namespace kiln
