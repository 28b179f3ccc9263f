// Turns the maths that no instruction does exactly into calls of libdevice.
//
//   %y = call <2 x float> @llvm.exp2.v2f32(<2 x float> %x)  ; before
//   %r = frem float %a, %b
//
//   %y0 = call float @__nv_exp2f(float %x0) ...             ; after
//   %r = call float @__nv_fmodf(float %a, float %b)
//
// Left alone, NVPTX would fail on most of these and approximate the rest. An approximation is
// chosen only where the operation has the `afn` flag.
#include "passes/Passes.h"
#include "passes/ir/Math.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace kiln {
namespace {

/// LLVM forms this one from `pow`; it is not in the C library.
constexpr MathFunction integerPower = {"powi", "ffi", Intrinsic::powi, "powi",
                                       MathFunction::Library};

FunctionCallee declare(Module& module, const MathFunction& math, Type* floating, bool approximate) {
  const bool single = floating->isFloatTy();
  const bool fast = single && approximate && math.form == MathFunction::HasFast;
  return module.getOrInsertFunction(
      (libdevicePrefix + (fast ? "fast_" : "") + math.libdevice + (single ? "f" : "")).str(),
      math.typeFor(floating));
}

/// libdevice's approximation is `exp2(y * log2(x))`. That is NaN for a negative `x`, and where the
/// product is of zero and infinity.
Value* buildFastPower(IRBuilder<>& builder, FunctionCallee approximation, Value* x, Value* y) {
  Type* const type = x->getType();
  const auto number = [&](double value) { return ConstantFP::get(type, value); };
  const auto equals = [&](Value* a, double b) { return builder.CreateFCmpOEQ(a, number(b)); };
  Value* const size = builder.CreateUnaryIntrinsic(Intrinsic::fabs, x);
  Value* const general = builder.CreateCall(approximation, {size, y});
  Value* const hasExponentZero = equals(y, 0);
  Value* const magnitude =
      builder.CreateSelect(builder.CreateOr(hasExponentZero, equals(size, 1)), number(1), general);

  Value* const pairs =
      builder.CreateUnaryIntrinsic(Intrinsic::trunc, builder.CreateFMul(y, number(0.5)));
  Value* const even = builder.CreateFAdd(pairs, pairs);
  Value* const isOdd =
      equals(builder.CreateUnaryIntrinsic(Intrinsic::fabs, builder.CreateFSub(y, even)), 1);
  Value* const withSign = builder.CreateCopySign(magnitude, x);
  Value* const isNotEven = builder.CreateFCmpUNE(y, even);
  Value* const hasNoRoot = builder.createIsFPClass(x, fcNegNormal | fcNegSubnormal);
  Value* const unlessOdd = builder.CreateSelect(builder.CreateAnd(isNotEven, hasNoRoot),
                                                ConstantFP::getNaN(type), magnitude);
  return builder.CreateSelect(isOdd, withSign, unlessOdd);
}

/// Rewrites one operation, element by element if it is on vectors, and in `float` if it is on
/// halves.
class Expansion {
public:
  Expansion(Instruction& operation, const MathFunction& math)
      : operation(operation), builder(&operation) {
    const auto* call = dyn_cast<CallBase>(&operation);
    append_range(operands, call ? call->args() : std::as_const(operation).operands());
    const bool isDouble = operands.front()->getType()->getScalarType()->isDoubleTy();
    callee = declare(*operation.getModule(), math,
                     isDouble ? builder.getDoubleTy() : builder.getFloatTy(),
                     isa<FPMathOperator>(operation) && operation.hasApproxFunc());
    // An intrinsic returns in a struct what the C function writes through pointers.
    Type* type = operation.getType();
    append_range(resultTypes, type->isStructTy() ? type->subtypes() : ArrayRef(type));
  }

  Value* build() {
    SmallVector<Value*> results;
    if (const auto* vector = dyn_cast<FixedVectorType>(operands.front()->getType())) {
      append_range(results, map_range(resultTypes, PoisonValue::get));
      for (uint64_t element = 0; element < vector->getNumElements(); ++element) {
        const auto scalars = buildScalar(map_to_vector(operands, [&](Value* operand) {
          return operand->getType()->isVectorTy() ? builder.CreateExtractElement(operand, element)
                                                  : operand;
        }));
        for (auto [result, scalar] : zip_equal(results, scalars))
          result = builder.CreateInsertElement(result, scalar, element);
      }
    } else {
      results = buildScalar(operands);
    }
    if (!operation.getType()->isStructTy())
      return results.front();
    Value* aggregate = PoisonValue::get(operation.getType());
    for (const auto [position, result] : enumerate(results))
      aggregate = builder.CreateInsertValue(aggregate, result, position);
    return aggregate;
  }

private:
  Value* convert(Value* value, Type* type) {
    return type->isIntegerTy() ? builder.CreateSExtOrTrunc(value, type)
                               : builder.CreateFPCast(value, type);
  }

  SmallVector<Value*> buildScalar(ArrayRef<Value*> inputs) {
    FunctionType* type = callee.getFunctionType();
    SmallVector<Value*> arguments;
    for (const auto [input, parameter] : zip_first(inputs, type->params()))
      arguments.push_back(convert(input, parameter));
    if (callee.getCallee()->getName() == "__nv_fast_powf")
      return {convert(buildFastPower(builder, callee, arguments[0], arguments[1]),
                      resultTypes.front()->getScalarType())};

    SmallVector<AllocaInst*> slots;
    IRBuilder<> entry(&*operation.getFunction()->getEntryBlock().begin());
    for (Type* result : ArrayRef(resultTypes).take_back(type->getNumParams() - inputs.size()))
      slots.push_back(entry.CreateAlloca(result->isIntOrIntVectorTy() ? builder.getInt32Ty()
                                                                      : type->getParamType(0)));
    append_range(arguments, slots);

    SmallVector<Value*> results;
    if (Value* returned = builder.CreateCall(callee, arguments); !returned->getType()->isVoidTy())
      results.push_back(returned);
    for (AllocaInst* slot : slots)
      results.push_back(builder.CreateLoad(slot->getAllocatedType(), slot));
    for (auto [result, wanted] : zip_equal(results, resultTypes))
      result = convert(result, wanted->getScalarType());
    return results;
  }

  Instruction& operation;
  IRBuilder<> builder;
  FunctionCallee callee;
  SmallVector<Value*> operands;
  SmallVector<Type*> resultTypes;
};

const MathFunction* libraryFormOf(const Instruction& instruction) {
  const MathFunction* math = nullptr;
  if (instruction.getOpcode() == Instruction::FRem)
    math = findMathFunction("fmod");
  else if (const auto* call = dyn_cast<IntrinsicInst>(&instruction))
    math = call->getIntrinsicID() == Intrinsic::powi ? &integerPower
                                                     : findMathFunction(call->getIntrinsicID());
  const bool fits = math && instruction.getOperand(0)->getType()->getScalarSizeInBits() <= 64;
  return fits && math->form != MathFunction::Native ? math : nullptr;
}

} // namespace

void mapMath(Module& module, ModuleAnalysisManager& /*analyses*/) {
  for (Function& function : make_early_inc_range(module)) {
    // A declaration is replaced whole, since its address may have been taken.
    if (const MathFunction* math = findMathFunction(function)) {
      Type* floating = function.getFunctionType()->params()[math->signature.drop_front().find('f')];
      function.replaceAllUsesWith(
          declare(module, *math, floating, /*approximate=*/false).getCallee());
      function.eraseFromParent();
      continue;
    }
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (const MathFunction* math = libraryFormOf(instruction)) {
        instruction.replaceAllUsesWith(Expansion(instruction, *math).build());
        instruction.eraseFromParent();
      }
    }
  }
}

} // namespace kiln
