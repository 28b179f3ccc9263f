#include "passes/gpu/batches/Strides.h"

#include "passes/analysis/MemorySpaces.h"
#include "passes/ir/Operations.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

/// Threads may leave the copies at different times, so they must not meet inside one.
bool forbidsCopies(const Instruction& instruction) {
  return isa<NoAliasScopeDeclInst>(instruction) || isCollective(instruction);
}

} // namespace

std::optional<Stride> findStride(const Loop& loop) {
  BasicBlock& body = *loop.getHeader();
  if (loop.getNumBlocks() != 1 || (hasUnrollTransformation(&loop) & TM_Disable) ||
      none_of(body, isDistantLoad) || any_of(body, forbidsCopies))
    return std::nullopt;
  const auto* branch = dyn_cast<BranchInst>(body.getTerminator());
  const auto* test =
      branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
  if (!test)
    return std::nullopt;

  ICmpInst::Predicate stays =
      branch->getSuccessor(0) == &body ? test->getPredicate() : test->getInversePredicate();
  Value* next = test->getOperand(0);
  Value* bound = test->getOperand(1);
  if (loop.isLoopInvariant(next)) {
    std::swap(next, bound);
    stays = ICmpInst::getSwappedPredicate(stays);
  }
  if (!ICmpInst::isLT(stays) || !loop.isLoopInvariant(bound))
    return std::nullopt;
  for (PHINode& index : body.phis())
    if (Value* step = nullptr; index.getIncomingValueForBlock(&body) == next &&
                               match(next, m_c_Add(m_Specific(&index), m_Value(step))) &&
                               loop.isLoopInvariant(step) &&
                               step->getType()->getIntegerBitWidth() >= 8)
      return Stride{&index, step, bound, stays};
  return std::nullopt;
}

} // namespace kiln
