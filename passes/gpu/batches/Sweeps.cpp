#include "passes/gpu/batches/Sweeps.h"

#include "passes/analysis/MemorySpaces.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace kiln {
namespace {

/// The search for equal values takes time with the square of this.
constexpr size_t maxBody = 200;

bool isPure(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return !instruction.mayReadOrWriteMemory() && !instruction.mayHaveSideEffects() &&
         !isa<PHINode, AllocaInst, BranchInst>(instruction) && !(call && call->isConvergent());
}

bool readsConstant(const Instruction& instruction) {
  return isDistantLoad(instruction) && instruction.hasMetadata(LLVMContext::MD_invariant_load);
}

/// Anything else is cheaper to compute again than to keep in a register.
bool isCostly(const Instruction& instruction) {
  if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction))
    return intrinsic->getIntrinsicID() == Intrinsic::sqrt;
  return isa<LoadInst, CallInst>(instruction) || instruction.getOpcode() == Instruction::FDiv;
}

bool doSame(const Instruction& a, const Instruction& b,
            function_ref<bool(Value*, Value*)> haveSameValue) {
  return a.isSameOperationAs(&b, Instruction::CompareIgnoringAlignment) &&
         a.hasSameSubclassOptionalData(&b) && equal(a.operands(), b.operands(), haveSameValue);
}

/// Each loop may compute what it needs, such as the grid's size, behind its own guard.
bool areEqual(Value* a, Value* b, unsigned depth = 4) {
  const auto *first = dyn_cast<Instruction>(a), *second = dyn_cast<Instruction>(b);
  return a == b ||
         (depth > 0 && first && second && isPure(*first) && !isa<FreezeInst>(first) &&
          doSame(*first, *second, [&](Value* x, Value* y) { return areEqual(x, y, depth - 1); }));
}

/// Whether a thread that enters `later` has run `earlier`. Both have the same loop around them, so
/// that was in the same round, with the same values of all that both use.
bool follows(const Sweep& later, const Sweep& earlier, const DominatorTree& dominators) {
  if (dominators.dominates(earlier.body, later.preheader))
    return true;
  const BranchInst *first = earlier.guard, *second = later.guard;
  return first && second && dominators.properlyDominates(first->getParent(), second->getParent()) &&
         isImpliedCondition(second->getCondition(), first->getCondition(), first->getDataLayout(),
                            second->getSuccessor(0) == later.preheader) ==
             (first->getSuccessor(0) == earlier.preheader);
}

bool takeSameSteps(const Sweep& a, const Sweep& b) {
  return areEqual(a.start(), b.start()) && areEqual(a.stride.step, b.stride.step) &&
         areEqual(a.stride.bound, b.stride.bound) && a.stride.below == b.stride.below;
}

/// Numbers the values of sweeps by the first instruction that computes each.
class Origins {
public:
  void add(const Sweep& sweep, Value& firstIndex) {
    origins[sweep.stride.index] = &firstIndex;
    for (Instruction& each : *sweep.body) {
      if (!isPure(each) && !readsConstant(each))
        continue;
      const auto* known = find_if(firsts, [&](Instruction* first) {
        return doSame(*first, each, [&](Value* x, Value* y) {
          const auto* operand = dyn_cast<Instruction>(y);
          return operand && operand->getParent() == sweep.body ? of(x) == of(y) : areEqual(x, y);
        });
      });
      if (known == firsts.end())
        firsts.push_back(&each);
      else
        origins[&each] = *known;
    }
  }

  Value* of(Value* value) const { return origins.lookup_or(value, value); }

private:
  DenseMap<Value*, Value*> origins;
  SmallVector<Instruction*> firsts;
};

/// Goes from the sweep's results to its operands, and stops at what an earlier sweep can lend.
void findRepeats(Sweep& sweep, MutableArrayRef<Sweep> earlier, const Origins& origins) {
  SmallPtrSet<Value*, 32> needed;
  for (PHINode& phi : concat<PHINode>(sweep.body->phis(), sweep.exit->phis()))
    needed.insert(phi.getIncomingValueForBlock(sweep.body));
  for (Instruction& each : reverse(*sweep.body)) {
    if (!each.mayHaveSideEffects() && !needed.contains(&each))
      continue;
    auto* const origin = cast<Instruction>(origins.of(&each));
    Sweep* const lender =
        find_if(earlier, [&](const Sweep& other) { return other.body == origin->getParent(); });
    if (lender != earlier.end() && isCostly(each)) {
      sweep.repeated[&each] = origin;
      lender->lent.insert(origin);
      continue;
    }
    needed.insert_range(each.operand_values());
    if (readsConstant(each))
      sweep.earlyLoads.insert(&each);
  }
}

void keepLoadsThatCanLead(Sweep& sweep) {
  SmallPtrSet<const Value*, 32> ofIndex = {sweep.stride.index};
  const auto isKnown = [&](const Value* value) {
    const auto* instruction = dyn_cast<Instruction>(value);
    return !instruction || instruction->getParent() != sweep.body || ofIndex.contains(value);
  };
  for (const Instruction& each : *sweep.body)
    if (isPure(each) && all_of(each.operand_values(), isKnown))
      ofIndex.insert(&each);
  sweep.earlyLoads.remove_if(
      [&](const Instruction* load) { return !isKnown(getLoadStorePointerOperand(load)); });
}

void findShared(Sweeps& sweeps) {
  Origins origins;
  for (auto [position, sweep] : enumerate(sweeps)) {
    origins.add(sweep, *sweeps.front().stride.index);
    findRepeats(sweep, MutableArrayRef<Sweep>(sweeps).take_front(position), origins);
    keepLoadsThatCanLead(sweep);
  }
  erase_if(sweeps, [](const Sweep& each) { return each.repeated.empty() && each.lent.empty(); });
}

BranchInst* guardOf(const Loop& loop, const LoopInfo& loops) {
  BasicBlock* const before = loop.getLoopPreheader()->getSinglePredecessor();
  auto* branch = before ? dyn_cast<BranchInst>(before->getTerminator()) : nullptr;
  return branch && branch->isConditional() && loops.getLoopFor(before) == loop.getParentLoop()
             ? branch
             : nullptr;
}

std::optional<Sweep> asSweep(const Loop& loop, const LoopInfo& loops) {
  BasicBlock* const body = loop.getHeader();
  const std::optional<Stride> stride = findStride(loop);
  if (!stride || !loop.isLoopSimplifyForm() || body->size() > maxBody ||
      !isGuaranteedToTransferExecutionToSuccessor(body))
    return std::nullopt;
  return Sweep{guardOf(loop, loops), loop.getLoopPreheader(), body, loop.getExitBlock(), *stride};
}

} // namespace

bool mayHaveSweeps(const Function& code) {
  return count_if(code, [](const BasicBlock& block) {
           return is_contained(successors(&block), &block) && any_of(block, isDistantLoad);
         }) > 1;
}

SmallVector<Sweeps, 1> findSweeps(const LoopInfo& loops, const DominatorTree& dominators) {
  SmallVector<Sweeps, 1> rows;
  for (BasicBlock* block : ReversePostOrderTraversal(dominators.getRoot()->getParent())) {
    if (!loops.isLoopHeader(block))
      continue;
    const std::optional<Sweep> sweep = asSweep(*loops.getLoopFor(block), loops);
    if (!sweep)
      continue;
    const auto isContinued = [&](const Sweep& earlier) {
      return loops.getLoopFor(earlier.preheader) == loops.getLoopFor(sweep->preheader) &&
             takeSameSteps(earlier, *sweep) && follows(*sweep, earlier, dominators);
    };
    Sweeps* const row =
        find_if(rows, [&](const Sweeps& each) { return all_of(each, isContinued); });
    (row == rows.end() ? rows.emplace_back() : *row).push_back(*sweep);
  }
  for_each(rows, findShared);
  erase_if(rows, [](const Sweeps& each) { return each.empty(); });
  return rows;
}

} // namespace kiln
