// A function with fast maths flushes subnormal floats, constants too. The optimiser does not know
// that yet, and makes such constants from normal ones: of `ldexp(x, -130)`, or `x * 1e-20 * 1e-20`.
// The product would then be 0 for any `x`, so part of the scale moves to the other factor.
//
//   %p = fmul float %x, 0x1p-130   ; before
//
//   %s = fmul float %x, 0x1p-24    ; after
//   %p = fmul float %s, 0x1p-106
//
// `%s` is exact unless it is subnormal, and then the product is below every `float`.
#include "passes/Passes.h"
#include "passes/ir/Kernels.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

/// Makes the least subnormal `float` normal.
constexpr double scale = 0x1p24;

/// Its first two operands are the factors. A `bfloat` may be computed as a `float`.
bool isFlushingProduct(const Instruction& instruction) {
  const Type* const type = instruction.getType()->getScalarType();
  return (type->isFloatTy() || type->isBFloatTy()) &&
         (instruction.getOpcode() == Instruction::FMul ||
          match(&instruction, m_Intrinsic<Intrinsic::fma>()));
}

void scaleFactors(Instruction& product) {
  for (const unsigned position : {0, 1}) {
    const APFloat* constant = nullptr;
    if (!match(product.getOperand(position), m_APFloat(constant)) || !constant->isDenormal())
      continue;
    IRBuilder<> builder(&product);
    Type* const type = product.getType();
    Use& other = product.getOperandUse(1 - position);
    other = builder.CreateFMul(other, ConstantFP::get(type, 1 / scale));
    product.setOperand(position, ConstantFP::get(type, constant->convertToDouble() * scale));
    return;
  }
}

} // namespace

void scaleTinyFactors(Module& module, ModuleAnalysisManager& /*analyses*/) {
  for (Function& function : module)
    if (function.hasFnAttribute(mark::fastMath))
      for (Instruction& product : make_filter_range(instructions(function), isFlushingProduct))
        scaleFactors(product);
}

} // namespace kiln
