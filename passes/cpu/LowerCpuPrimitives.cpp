// Gives primitives and shared variables their meaning on the CPU, in terms of the thread's context.
//
//   %x = call i32 @__kiln_special_register(i32 0)  ; before
//   call void @__kiln_syncthreads()
//   store float 0.0, ptr @tile
//
//   %context = call ptr @kiln.context()            ; after
//   %x = load i32, ptr %context
//   call void @kiln_cpu_syncthreads(ptr %context, ptr @"app.cpp:12")
//   store float 0.0, ptr %shared.plus.offset
#include "passes/Passes.h"
#include "passes/analysis/Reachability.h"
#include "passes/cpu/Context.h"
#include "passes/ir/DebugLevel.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ir/Kernels.h"
#include "passes/ir/Linking.h"
#include "passes/ir/Operations.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ReplaceConstant.h"

using namespace llvm;

namespace kiln {
namespace {

Value* context(IRBuilder<>& builder) {
  return callExternal(builder, mark::context, builder.getPtrTy(), {});
}

Value* loadPointer(IRBuilder<>& builder, uint64_t offset) {
  return builder.CreateLoad(
      builder.getPtrTy(), builder.CreateInBoundsPtrAdd(context(builder), builder.getInt64(offset)));
}

Value* callRuntime(IRBuilder<>& builder, CallBase& call, StringRef name) {
  SmallVector<Value*> arguments = {context(builder), internString(*call.getModule(), siteOf(call))};
  append_range(arguments, call.args());
  CallInst* lowered = callExternal(builder, ("kiln_cpu_" + name).str(), call.getType(), arguments);
  // The extension of narrow integers is part of the calling convention.
  const AttributeList original = call.getAttributes();
  SmallVector<AttributeSet> parameters(2);
  for (unsigned position = 0; position < call.arg_size(); ++position)
    parameters.push_back(original.getParamAttrs(position));
  lowered->setAttributes(
      AttributeList::get(call.getContext(), {}, original.getRetAttrs(), parameters));
  lowered->setDoesNotThrow();
  return lowered;
}

Value* lower(CallBase& call, const Operation& operation) {
  IRBuilder<> builder(&call);
  if (operation.cpu == Operation::CpuForm::Call)
    return callRuntime(builder, call, operation.primitive);
  if (operation.primitive == "special_register")
    return builder.CreateLoad(
        call.getType(),
        builder.CreateInBoundsGEP(call.getType(), context(builder), call.getArgOperand(0)));
  if (operation.primitive == "dynamic_shared")
    return loadPointer(builder, offsetof(detail::thread_context, dynamic_shared));
  reportFatalInternalError("the primitive '" + operation.primitive + "' has no form on the CPU");
}

void lowerCalls(Function& primitive) {
  for (CallBase* call : callsOf(primitive)) {
    if (!isOutlined(*call->getFunction()))
      continue;
    call->replaceAllUsesWith(lower(*call, *findPrimitive(primitive)));
    call->eraseFromParent();
  }
}

/// A kernel that another has inlined does not end the thread.
void reportOwnEnd(Function& kernel) {
  for (Instruction& instruction : instructions(kernel))
    if (const MDNode* owner = instruction.getMetadata(mark::end);
        owner &&
        attributeOf(kernel, mark::kernel) == cast<MDString>(owner->getOperand(0))->getString()) {
      IRBuilder<> builder(&instruction);
      callExternal(builder, "kiln_cpu_reach_end", builder.getVoidTy(), {})->setDoesNotThrow();
    }
}

void lowerShared(GlobalVariable& variable, uint64_t offset) {
  GlobalVariable* slot =
      attributeOf(variable, mark::sharedSymbol) ? &addOffsetSlot(variable) : nullptr;
  convertUsersOfConstantsToInstructions(&variable);
  DenseMap<Function*, Value*> addresses;
  for (Use& use : make_early_inc_range(variable.uses())) {
    auto* user = dyn_cast<Instruction>(use.getUser());
    if (!user)
      continue;
    Value*& address = addresses[user->getFunction()];
    if (!address) {
      BasicBlock& entry = user->getFunction()->getEntryBlock();
      IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
      Value* start = loadPointer(builder, offsetof(detail::thread_context, shared));
      address = builder.CreateInBoundsPtrAdd(
          start, slot ? cast<Value>(builder.CreateLoad(builder.getInt64Ty(), slot))
                      : builder.getInt64(offset));
      describeSharedVariable(variable, *address, builder);
    }
    use.set(address);
  }
  // What is left is a constant that holds the address, which kiln-mark-unsupported refuses.
  if (variable.use_empty())
    variable.eraseFromParent();
}

} // namespace

void lowerCpuPrimitives(Module& module, ModuleAnalysisManager& /*analyses*/) {
  const GlobalSet waiting = ReferenceGraph(module).reaching([](Function& function) {
    const Operation* primitive = findPrimitive(function);
    return isImport(function) || (primitive && (primitive->memory == Operation::Memory::Meeting ||
                                                primitive->scope == Operation::Scope::Cluster));
  });
  for (Function* kernel : kernelsOf(module))
    if (waiting.contains(kernel)) {
      kernel->addFnAttr(mark::needsFibers);
      reportOwnEnd(*kernel);
    }

  for (Function& function : module)
    if (isPrimitive(function))
      lowerCalls(function);

  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    uint64_t offset = 0;
    if (isOutlined(variable) &&
        (to_integer(attributeOf(variable, mark::shared).value_or(""), offset) ||
         attributeOf(variable, mark::sharedSymbol)))
      lowerShared(variable, offset);
  }
}

} // namespace kiln
