// Defect of `ptxas` 13.0 to 13.5.
//
// A warp has one set of uniform registers, also while its threads are in different arms of a
// branch. `ptxas` copies a uniform variable at the top of a loop, and later reads the original in
// one arm, though the other arm has reused that register. So an address that a loop steps starts
// with a zero that seems to depend on the thread, if such an arm reads it.
//
//   %p = phi ptr [ %x, %entry ], [ %next, %latch ]                  ; before
//   %p = phi ptr [ (gep %x, (asm "..." tid.x)), %entry ], [ ... ]   ; after
//
// Counters are left uniform, since the loop's own branch would otherwise count as divergent.
#include "passes/gpu/workarounds/Workarounds.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;

namespace kiln {
namespace {

using Values = SetVector<const Value*>;

void addUsers(Values& values) {
  for (size_t next = 0; next < values.size(); ++next)
    values.insert_range(values[next]->users());
}

Values valuesThatDependOnThread(const Function& function) {
  Values found;
  for (const Instruction& instruction : instructions(function))
    if (const auto* call = dyn_cast<IntrinsicInst>(&instruction);
        instruction.isAtomic() ||
        (call &&
         is_contained({Intrinsic::nvvm_read_ptx_sreg_tid_x, Intrinsic::nvvm_read_ptx_sreg_tid_y,
                       Intrinsic::nvvm_read_ptx_sreg_tid_z, Intrinsic::nvvm_read_ptx_sreg_laneid},
                      call->getIntrinsicID())))
      found.insert(&instruction);
  addUsers(found);
  return found;
}

/// The first blocks of the arms of each `if` with an `else` on which threads may differ.
SmallVector<const BasicBlock*> divergentArms(const Loop& loop, const Values& own,
                                             const PostDominatorTree& joins) {
  SmallVector<const BasicBlock*> arms;
  for (const BasicBlock* block : loop.blocks())
    if (own.contains(block->getTerminator()) &&
        count_if(successors(block), [&](const BasicBlock* next) {
          return loop.contains(next) && !joins.dominates(next, block);
        }) > 1)
      append_range(arms, successors(block));
  return arms;
}

bool decidesExit(const PHINode& phi, const Loop& loop) {
  Values derived;
  derived.insert(&phi);
  for (size_t next = 0; next < derived.size(); ++next)
    for (const User* user : derived[next]->users()) {
      const auto* use = cast<Instruction>(user);
      if (!loop.contains(use) || use->mayReadFromMemory())
        continue;
      if (use->isTerminator() && loop.isLoopExiting(use->getParent()))
        return true;
      derived.insert(use);
    }
  return false;
}

void makeOwn(PHINode& phi, BasicBlock& entry) {
  IRBuilder<> builder(entry.getTerminator());
  Type* const word = builder.getInt32Ty();
  // The index is below 1,024, which `ptxas` does not know after a `prmt`.
  InlineAsm* const zero = InlineAsm::get(FunctionType::get(word, word, /*isVarArg=*/false),
                                         "prmt.b32 $0, $1, 0, 0x3210; shr.u32 $0, $0, 16;", "=r,r",
                                         /*hasSideEffects=*/false);
  Value* const offset = builder.CreateZExt(
      builder.CreateCall(zero, builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_tid_x, {})),
      builder.getInt64Ty());
  Value* const start = phi.getIncomingValueForBlock(&entry);
  phi.setIncomingValueForBlock(&entry, start->getType()->isPointerTy()
                                           ? builder.CreatePtrAdd(start, offset)
                                           : builder.CreateAdd(start, offset));
}

} // namespace

void keepStepsFromUniformRegisters(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  if (loops.empty())
    return;
  const Values own = valuesThatDependOnThread(function);
  const PostDominatorTree joins(function);
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    const SmallVector<const BasicBlock*> arms = divergentArms(*loop, own, joins);
    const auto isInArm = [&](const User* user) {
      return any_of(arms, [&](const BasicBlock* arm) {
        return dominators.dominates(arm, cast<Instruction>(user)->getParent());
      });
    };
    BasicBlock* const entry = loop->getLoopPredecessor();
    for (PHINode& phi : loop->getHeader()->phis())
      if (entry && (phi.getType()->isPointerTy() || phi.getType()->isIntegerTy(64)) &&
          !own.contains(&phi) && any_of(phi.users(), isInArm) && !decidesExit(phi, *loop))
        makeOwn(phi, *entry);
  }
}

} // namespace kiln
