// Hides from `instcombine` where the sides of a floating comparison come from.
#pragma once

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

namespace kiln {

/// Puts a fence before each side that passes `test`, unless it has one.
inline void fenceComparisons(llvm::Function& function,
                             llvm::function_ref<bool(llvm::Value* side, llvm::Value* other)> test) {
  using namespace llvm::PatternMatch;
  for (llvm::Instruction& comparison : instructions(function)) {
    if (!llvm::isa<llvm::FCmpInst>(comparison))
      continue;
    for (llvm::Use& side : comparison.operands())
      if (test(side, comparison.getOperand(1 - side.getOperandNo())) &&
          !match(side.get(), m_Intrinsic<llvm::Intrinsic::arithmetic_fence>()))
        side = llvm::IRBuilder<>(&comparison).CreateArithmeticFence(side, side->getType());
  }
}

} // namespace kiln
