#include "passes/gpu/merging/MergeObstacles.h"

#include "passes/analysis/MemorySpaces.h"
#include "passes/analysis/Reachability.h"
#include "passes/gpu/merging/MergedWarp.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ir/Operations.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/MemoryLocation.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace kiln {
namespace {

/// Empty if each strand may simply make the call in its turn, or if a later check looks at it.
std::string objectionTo(const CallBase& call) {
  if (call.doesNotReturn())
    return "the kernel can fail here";
  if (call.isIndirectCall())
    return "this calls through a pointer";
  const Function* callee = call.getCalledFunction();
  if (isBlockBarrier(call) || isShuffle(call) ||
      call.getIntrinsicID() == Intrinsic::nvvm_vote_ballot_sync)
    return "";
  if (callee && !callee->isDeclaration())
    return "'" + displayName(*callee) + "' is not inlined";
  if (isa<MemIntrinsic>(call))
    return "this copy is long or volatile";
  if (callee && callee->isIntrinsic() && !callee->isTargetIntrinsic())
    return "";
  const Operation operation = operationOf(call);
  if (operation.result == Operation::Result::Placed)
    return "this depends on where or when the thread runs";
  const bool keepsToItself =
      operation.scope == Operation::Scope::Thread &&
      (operation.memory == Operation::Memory::None ||
       (operation.memory == Operation::Memory::Declared && call.doesNotAccessMemory()));
  return keepsToItself ? "" : "this involves other threads or the device's state";
}

std::string objectionTo(const Instruction& instruction) {
  if (const auto* call = dyn_cast<CallBase>(&instruction))
    return objectionTo(*call);
  if (instruction.isVolatile())
    return "this access is volatile";
  if (instruction.isAtomic()) {
    // A thread cannot wait for another with these, which merged it might do for ever.
    const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
    const auto* store = dyn_cast<StoreInst>(&instruction);
    const bool isRelaxed = (update && update->getOrdering() == AtomicOrdering::Monotonic) ||
                           (store && store->getOrdering() == AtomicOrdering::Monotonic);
    return isRelaxed && instruction.use_empty() ? "" : "threads may wait for each other here";
  }
  if (isa<AllocaInst>(instruction))
    return "a local variable stays in memory";
  if (instruction.isTerminator() && !isa<BranchInst, SwitchInst, ReturnInst>(instruction))
    return "the kernel may not get past this";
  return "";
}

const Instruction* findIn(const DivergentRegion& region,
                          function_ref<bool(const Instruction&)> test) {
  for (const BasicBlock* block : region.blocks)
    if (const auto found = find_if(*block, test); found != block->end())
      return &*found;
  return nullptr;
}

} // namespace

std::string describeAccess(const Instruction& access) {
  const std::string what = isa<LoadInst>(access)    ? "this load"
                           : isa<StoreInst>(access) ? "this store"
                                                    : "this access";
  const std::optional<MemoryLocation> location = MemoryLocation::getOrNone(&access);
  const Value* object = location ? getUnderlyingObject(location->Ptr, /*MaxLookup=*/0) : nullptr;
  const std::string link = isa<LoadInst>(access) ? " of " : " to ";
  const auto* variable = dyn_cast_if_present<GlobalVariable>(object);
  if (variable && variable->isDeclaration() && spaceOfObject(*variable) == Space::Shared)
    return what + link + "dynamic shared memory";
  std::string name;
  if (variable) {
    // A function's static variable has that function's name before its own.
    name = displayName(*variable);
    if (const size_t end = name.rfind(")::"); end != std::string::npos)
      name.erase(0, end + 3);
  } else if (isa_and_present<Argument>(object)) {
    name = object->getName().rsplit(".data").first;
  }
  return name.empty() ? what : what + link + "'" + name + "'";
}

bool usesWarp(const Function& kernel) {
  return any_of(instructions(kernel), [](const Instruction& each) {
    const auto* call = dyn_cast<IntrinsicInst>(&each);
    return call && (isShuffle(each) || is_contained({Intrinsic::nvvm_vote_ballot_sync,
                                                     Intrinsic::nvvm_read_ptx_sreg_laneid},
                                                    call->getIntrinsicID()));
  });
}

bool isBlockBarrier(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (call && call->getCalledFunction() && isGridBarrier(*call->getCalledFunction()))
    return true;
  return call && is_contained({Intrinsic::nvvm_barrier_cta_sync_aligned_all,
                               Intrinsic::nvvm_barrier_cta_sync_all,
                               Intrinsic::nvvm_barrier_cta_red_popc_aligned_all,
                               Intrinsic::nvvm_barrier_cta_red_popc_all},
                              call->getIntrinsicID());
}

SmallVector<GlobalVariable*> sharedVariablesOf(const Function& kernel) {
  GlobalSet mentioned;
  for (const Instruction& instruction : instructions(kernel))
    for (Value* operand : instruction.operands())
      if (auto* constant = dyn_cast<Constant>(operand))
        collectGlobals(*constant, mentioned);
  SmallVector<GlobalVariable*> found;
  for (GlobalValue* value : mentioned)
    if (spaceOfObject(*value) == Space::Shared)
      found.push_back(cast<GlobalVariable>(value));
  return found;
}

bool usesBlock(const Function& kernel) {
  return any_of(instructions(kernel), isBlockBarrier) || !sharedVariablesOf(kernel).empty();
}

std::optional<Obstacle> findForbiddenOperation(const Function& kernel) {
  // A call says more than the variables that it keeps in memory, which come first.
  std::optional<Obstacle> variable;
  for (const Instruction& instruction : instructions(kernel)) {
    std::string reason = objectionTo(instruction);
    if (reason.empty())
      continue;
    if (!isa<AllocaInst>(instruction))
      return Obstacle{&instruction, std::move(reason)};
    variable = {instruction.use_empty() ? &instruction : instruction.user_back(),
                std::move(reason)};
  }
  for (const Argument& argument : kernel.args())
    if (argument.hasByValAttr() && !argument.onlyReadsMemory() && !argument.use_empty())
      return Obstacle{cast<Instruction>(argument.user_back()), "a parameter is changed in memory"};
  return variable;
}

std::optional<Obstacle> findObstacleInWarp(Function& kernel, const StrandAnalysis& analysis,
                                           unsigned strands) {
  for (const Instruction& instruction : instructions(kernel))
    if (const auto* call = dyn_cast<IntrinsicInst>(&instruction);
        call && (call->getIntrinsicID() == Intrinsic::nvvm_vote_ballot_sync ||
                 (isShuffle(*call) && !isMergeableShuffle(*call, strands))))
      return Obstacle{call, "this warp operation is not a shuffle of all lanes by a constant"};
  for (const auto& [start, region] : analysis.regions())
    if (const Instruction* shuffle = findIn(region, isShuffle))
      return Obstacle{shuffle, "a warp's threads may not reach this shuffle together"};
  return std::nullopt;
}

std::optional<Obstacle> findObstacleInRegions(const StrandAnalysis& analysis) {
  const LoopInfo loops(analysis.dominators());
  for (const auto& [start, region] : analysis.regions()) {
    const Instruction* branch = start->getTerminator();
    if (!region.join)
      return Obstacle{branch, "a loop may never end"};
    if (const Instruction* meeting = findIn(region, [](const Instruction& each) {
          return isBlockBarrier(each) || isShuffle(each);
        }))
      return Obstacle{meeting, "neighbouring threads may not reach this together"};
    if (analysis.isCoherent(branch->getOperand(0)))
      continue;
    if (any_of(region.blocks, [&](const BasicBlock* block) { return loops.isLoopHeader(block); }))
      return Obstacle{branch, "neighbouring threads may loop differently from here on"};
    if (const Instruction* access = findIn(region, [&](const Instruction& each) {
          const Value* address = globalAddressOf(each);
          return address && analysis.shapeOf(address).hasStep();
        }))
      return Obstacle{access, "neighbouring threads often differ on whether to make " +
                                  describeAccess(*access)};
  }
  return std::nullopt;
}

} // namespace kiln
