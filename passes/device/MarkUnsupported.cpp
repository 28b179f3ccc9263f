// Marks what a GPU cannot run; see Unsupported.h.
//
//   @count = global i32 0                                          ; before
//   %n = load i32, ptr @count
//
//   @count = external global i32                                   ; after: it no longer folds
//   call void @kiln.unsupported() "kiln.unsupported"="'count' is a host variable..."
//   %n = load i32, ptr @count
#include "passes/Passes.h"
#include "passes/device/Unsupported.h"
#include "passes/support/Diagnostic.h"
#include "passes/support/Kernels.h"
#include "passes/support/Reachability.h"
#include "passes/support/Rewriting.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace kiln {
namespace {

bool holdsSharedAddress(GlobalVariable& variable) {
  GlobalSet mentioned;
  collectGlobals(*variable.getInitializer(), mentioned);
  return any_of(mentioned,
                [](GlobalValue* value) { return attributeOf(*value, attribute::shared); });
}

/// Empty if a kernel may use `variable`.
std::string objectionTo(GlobalVariable& variable) {
  const std::string name = "'" + displayName(variable) + "'";
  if (attributeOf(variable, attribute::shared))
    return "";
  if (variable.isThreadLocal())
    return name + " is thread_local, which a kernel cannot use; make it a local variable";
  if (!variable.isConstant())
    return name + " is a variable of the host, which a kernel cannot use; pass it as an argument, "
                  "or make it constexpr";
  if (!variable.hasInitializer())
    return name + " has no definition in this file; define it here, or pass it as an argument";
  if (holdsSharedAddress(variable))
    return name + " holds the address of a shared variable, which differs between blocks; take "
                  "the address in the kernel";
  return "";
}

/// Empty if a kernel may make `call`.
std::string objectionTo(const CallBase& call) {
  if (const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
    return "the inline assembly '" + assembly->getAsmString().str() +
           "' is for the host; a kernel needs portable C++";
  const Function* callee = call.getCalledFunction();
  if (callee && callee->isTargetIntrinsic() && !callee->getName().starts_with("llvm.nvvm."))
    return "the intrinsic '" + callee->getName().str() +
           "' is for the host; a kernel needs portable C++";
  return "";
}

void markUses(Instruction& instruction,
              const DenseMap<const GlobalValue*, std::string>& objections) {
  for (Use& operand : instruction.operands()) {
    auto* constant = dyn_cast<Constant>(operand);
    if (!constant)
      continue;
    GlobalSet mentioned;
    collectGlobals(*constant, mentioned);
    auto* phi = dyn_cast<PHINode>(&instruction);
    for (const GlobalValue* value : mentioned)
      if (const auto found = objections.find(value); found != objections.end())
        markAsUnsupported(phi ? *phi->getIncomingBlock(operand)->getTerminator() : instruction,
                          found->second);
  }
}

} // namespace

void markAsUnsupported(Instruction& where, const Twine& message) {
  IRBuilder<> builder(&where);
  CallInst* mark = callExternal(builder, unsupportedMark, builder.getVoidTy(), {});
  mark->addFnAttr(Attribute::get(where.getContext(), unsupportedMark, message.str()));
  mark->setCannotMerge();
  mark->setOnlyAccessesInaccessibleMemory();
}

void markUnsupported(Module& module) {
  DenseMap<const GlobalValue*, std::string> objections;
  for (GlobalVariable& variable : module.globals()) {
    std::string objection = objectionTo(variable);
    if (objection.empty())
      continue;
    objections[&variable] = std::move(objection);
    variable.setInitializer(nullptr);
    variable.setLinkage(GlobalValue::ExternalLinkage);
  }

  // The device library is not outlined, and is written for the GPU.
  for (Function* function : outlinedFunctions(module)) {
    for (Instruction& instruction : instructions(*function)) {
      markUses(instruction, objections);
      if (const auto* call = dyn_cast<CallBase>(&instruction))
        if (const std::string objection = objectionTo(*call); !objection.empty())
          markAsUnsupported(instruction, objection);
    }
  }
}

} // namespace kiln
