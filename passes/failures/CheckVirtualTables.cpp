// An object that the host constructed, or the kernels of another file, points to a virtual table
// that these kernels cannot use. On a GPU, calling through it would hang or lose the device.
//
//   %table = load ptr, ptr %object                        ; before
//
//   %table = load ptr, ptr %object                        ; after
//   %known = call i1 @kiln.is_table(ptr %table)
//   br i1 %known, label %call, label %fail
//
// `kiln-lower-table-checks` makes comparisons of that, once it is known which tables remain.
#include "passes/Passes.h"
#include "passes/ir/Linking.h"
#include "passes/ir/VirtualTables.h"
#include "passes/rewrite/Failure.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace kiln {
namespace {

/// The step to the slot, if this is how Clang calls a virtual function. A table that a program
/// keeps by hand looks different until it is optimised: it is a member, or the object is loaded
/// twice.
GetElementPtrInst* slotOf(const CallBase& call) {
  const auto* target = dyn_cast<LoadInst>(call.getCalledOperand());
  auto* slot = target ? dyn_cast<GetElementPtrInst>(target->getOperand(0)) : nullptr;
  const auto* table = slot ? dyn_cast<LoadInst>(slot->getPointerOperand()) : nullptr;
  if (!table || !slot->getSourceElementType()->isPointerTy() || !slot->hasAllConstantIndices())
    return nullptr;
  const Value* const object = table->getPointerOperand();
  const unsigned position = call.hasStructRetAttr() ? 1 : 0;
  return position < call.arg_size() && call.getArgOperand(position) == object &&
                 !isa<AllocaInst, Constant>(object)
             ? slot
             : nullptr;
}

Value* isInAny(IRBuilder<>& builder, Value* address, ArrayRef<GlobalVariable*> tables) {
  Value* const number = builder.CreatePtrToInt(address, builder.getInt64Ty());
  Value* found = builder.getFalse();
  for (GlobalVariable* table : tables) {
    Value* const start = builder.CreatePtrToInt(
        builder.CreatePointerBitCastOrAddrSpaceCast(table, builder.getPtrTy()), number->getType());
    const uint64_t size = table->getDataLayout().getTypeAllocSize(table->getValueType());
    found = builder.CreateOr(
        builder.CreateICmpULT(builder.CreateSub(number, start), builder.getInt64(size)), found);
  }
  return found;
}

} // namespace

void checkVirtualTables(Module& module, ModuleAnalysisManager& /*analyses*/) {
  if (linksAtLaunch(module))
    return;
  SmallVector<GetElementPtrInst*> slots;
  for (Function* function : outlinedFunctions(module))
    for (Instruction& instruction : instructions(*function))
      if (auto* call = dyn_cast<CallBase>(&instruction))
        if (GetElementPtrInst* slot = slotOf(*call))
          slots.push_back(slot);

  for (GetElementPtrInst* slot : slots) {
    IRBuilder<> builder(slot);
    CallInst* const isKnown =
        callExternal(builder, mark::isTable, builder.getInt1Ty(), slot->getPointerOperand());
    Function& placeholder = *isKnown->getCalledFunction();
    placeholder.setDoesNotAccessMemory();
    placeholder.setDoesNotThrow();
    placeholder.setWillReturn();
    failIf(
        *builder.CreateNot(isKnown), *slot,
        {"a virtual function was called on an object that this file's kernels did not construct; "
         "use kiln::make_on_device, and WHOLE_PROGRAM across files"});
  }
}

void lowerTableChecks(Module& module, ModuleAnalysisManager& /*analyses*/) {
  Function* const placeholder = module.getFunction(mark::isTable);
  if (!placeholder)
    return;
  const SmallVector<GlobalVariable*> tables = virtualTablesOf(module);
  for (CallBase* call : callsOf(*placeholder)) {
    IRBuilder<> builder(call);
    call->replaceAllUsesWith(isInAny(builder, call->getArgOperand(0), tables));
    call->eraseFromParent();
  }
  placeholder->eraseFromParent();
}

} // namespace kiln
