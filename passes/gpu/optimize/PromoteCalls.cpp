// A call through a pointer costs a GPU a stack frame and the registers of the worst callee. But a
// module that is not linked with others knows all the functions that its pointers may name.
//
//   call float %target(ptr %this)                      ; before
//
//   br (%target == @Matte.albedo), …                   ; after; the calls can then be inlined
//   br (%target == @Metal.albedo), …, label %fail
//
// It is sound since each direct call is guarded by its comparison. What is left is a pointer from
// the host, from another file or of another type, and calling that would hang or lose the device.
// A table that has been checked holds no such pointer, so its last function needs no comparison.
#include "passes/Passes.h"
#include "passes/ir/Linking.h"
#include "passes/ir/VirtualTables.h"
#include "passes/rewrite/Failure.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

#define DEBUG_TYPE "kiln-promote-calls"
ALWAYS_ENABLED_STATISTIC(promoted, "Calls through pointers that became direct calls");

namespace kiln {
namespace {

/// Each is a comparison for every call, and perhaps a copy of its code.
constexpr size_t mostTargets = 8;

using Targets = SmallSetVector<Function*, mostTargets>;

/// An object points just past its type's description, so never just past a function.
void addTargetsAt(uint64_t slot, const Constant& table, Targets& targets) {
  const auto functionAt = [&](uint64_t position) {
    Constant* const entry = table.getAggregateElement(position);
    return entry ? dyn_cast<Function>(entry->stripPointerCasts()) : nullptr;
  };
  for (uint64_t start = 1; table.getAggregateElement(start); ++start) {
    if (Function* target = functionAt(start - 1) ? nullptr : functionAt(start + slot))
      targets.insert(target);
  }
}

/// Nothing unless the call is virtual, and the tables are still as Clang laid them out.
std::optional<Targets> virtualTargets(CallBase& call) {
  Module& module = *call.getModule();
  auto* const load = dyn_cast<LoadInst>(call.getCalledOperand());
  const Function* const check = module.getFunction(mark::isTable);
  if (!load || !check)
    return std::nullopt;
  int64_t offset = 0;
  const Value* const table =
      GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, module.getDataLayout());
  if (offset < 0 || isa<Constant>(table) ||
      none_of(
          table->users(),
          [&](const User* user) {
            return isa<CallBase>(user) && cast<CallBase>(user)->getCalledFunction() == check;
          }))
    return std::nullopt;
  Targets targets;
  for (const GlobalVariable* group : virtualTablesOf(module)) {
    const auto* parts = dyn_cast<ConstantStruct>(group->getInitializer());
    if (!parts)
      return std::nullopt;
    for (const Value* part : parts->operand_values()) {
      if (!part->getType()->isArrayTy() || !part->getType()->getArrayElementType()->isPointerTy())
        return std::nullopt;
      addTargetsAt(offset / module.getDataLayout().getPointerSize(), *cast<Constant>(part),
                   targets);
    }
  }
  return targets;
}

bool isInKnownTable(const Value* address) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(address, objects);
  return all_of(objects, [](const Value* each) {
    return isa<GlobalVariable>(each) && isVirtualTable(*cast<GlobalVariable>(each));
  });
}

/// `isCertain` if the call cannot go to anything but one of `targets`.
void promote(CallBase& call, Targets targets, bool isCertain) {
  targets.remove_if(
      [&](Function* each) { return each->getFunctionType() != call.getFunctionType(); });
  if (targets.size() > mostTargets ||
      any_of(targets, [&](Function* each) { return !isLegalToPromote(call, each); }))
    return;
  ++promoted;
  Function* const last = isCertain && !targets.empty() ? targets.pop_back_val() : nullptr;
  for (Function* target : targets)
    promoteCallWithIfThenElse(call, target);
  if (last) {
    promoteCall(call, last);
    return;
  }
  failAt(call,
         {"a function was called through a pointer that this file's kernels did not take; take its "
          "address in a kernel, and use WHOLE_PROGRAM across files"},
         call.getDebugLoc());
}

} // namespace

/// Where the table is known, its check would be all that keeps it.
void foldTableChecks(Module& module, ModuleAnalysisManager& analyses) {
  Function* const check = module.getFunction(mark::isTable);
  if (!check)
    return;
  SetVector<Function*> changed;
  for (CallBase* call : callsOf(*check)) {
    if (!isInKnownTable(call->getArgOperand(0)))
      continue;
    changed.insert(call->getFunction());
    call->replaceAllUsesWith(ConstantInt::getTrue(module.getContext()));
    RecursivelyDeleteTriviallyDeadInstructions(call);
  }
  for (Function* function : changed)
    removeUnreachableBlocks(*function);
  GlobalDCEPass().run(module, analyses);
}

void promoteCalls(Module& module, ModuleAnalysisManager& /*analyses*/) {
  if (linksAtLaunch(module))
    return;
  Targets pointedTo;
  SmallVector<CallBase*> calls;
  for (Function& function : module) {
    if (function.hasAddressTaken(nullptr, false, true, /*IgnoreLLVMUsed=*/true))
      pointedTo.insert(&function);
    for (Instruction& instruction : instructions(function))
      if (auto* call = dyn_cast<CallInst>(&instruction);
          call && call->isIndirectCall() && !call->isMustTailCall())
        calls.push_back(call);
  }
  // From the end, since a call without targets takes the rest of its block with it.
  for (CallBase* call : reverse(calls)) {
    const std::optional<Targets> ofSlot = virtualTargets(*call);
    const auto* load = dyn_cast<LoadInst>(call->getCalledOperand());
    promote(*call, ofSlot.value_or(pointedTo),
            ofSlot || (load && isInKnownTable(load->getPointerOperand())));
  }
  nameSitesInPlace(module);
}

} // namespace kiln
