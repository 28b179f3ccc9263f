// Hands the thread's context down as a last parameter, to kernels and to the functions that need
// it. Once they are inlined into a block's loop, the thread index is that loop's counter.
//
//   define i64 @position() { %context = call ptr @kiln.context() ... }  ; before
//   define i64 @position(ptr %context) { ... }                          ; after
//
// A function that is called through a pointer keeps its signature and asks libkiln instead.
#include "passes/Passes.h"
#include "passes/host/Context.h"
#include "passes/support/Kernels.h"
#include "passes/support/Rewriting.h"

#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace kiln {
namespace {

bool keepsSignature(const Function& function) {
  return function.hasAddressTaken() || function.isVarArg();
}

/// Replaces `call` by one of `callee` that passes a placeholder for the context as well.
void redirect(CallBase& call, Function& callee) {
  IRBuilder<> builder(&call);
  SmallVector<Value*> arguments(call.args());
  arguments.push_back(callExternal(builder, contextPlaceholder, builder.getPtrTy(), {}));
  CallInst* replacement = builder.CreateCall(&callee, arguments);
  replacement->setCallingConv(call.getCallingConv());
  replacement->setAttributes(call.getAttributes());
  replacement->removeFnAttr(Attribute::Memory);
  call.replaceAllUsesWith(replacement);
  call.eraseFromParent();
}

/// Replaces `function` by one with the extra parameter, and returns that parameter.
Value* addParameter(Function& function) {
  SmallVector<Type*> types(function.getFunctionType()->params());
  types.push_back(PointerType::getUnqual(function.getContext()));
  Function* extended =
      Function::Create(FunctionType::get(function.getReturnType(), types, /*isVarArg=*/false),
                       function.getLinkage(), function.getAddressSpace());
  function.getParent()->getFunctionList().insert(function.getIterator(), extended);
  extended->takeName(&function);
  extended->copyAttributesFrom(&function);
  extended->copyMetadata(&function, /*Offset=*/0);
  extended->splice(extended->begin(), &function);
  for (auto [from, to] : zip_first(function.args(), extended->args())) {
    from.replaceAllUsesWith(&to);
    to.takeName(&from);
  }
  for (CallBase* call : callsOf(function))
    redirect(*call, *extended);
  function.eraseFromParent();

  // `const` and `pure` were said of a function that read no context.
  extended->removeFnAttr(Attribute::Memory);
  for (BasicBlock& block : *extended)
    if (CallInst* call = block.getTerminatingMustTailCall())
      call->setTailCallKind(CallInst::TCK_None);

  Argument* context = std::prev(extended->arg_end());
  context->setName("context");
  context->addAttr(Attribute::ReadOnly);
  context->addAttr(Attribute::NoAlias);
  return context;
}

Value* loadFromSlot(Function& function) {
  function.removeFnAttr(Attribute::Memory);
  for (CallBase* call : callsOf(function))
    call->removeFnAttr(Attribute::Memory);
  BasicBlock& entry = function.getEntryBlock();
  IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  return builder.CreateLoad(builder.getPtrTy(),
                            callExternal(builder, contextSlotFunction, builder.getPtrTy(), {}));
}

} // namespace

void passContext(Module& module) {
  auto& placeholder = *cast<Function>(
      module.getOrInsertFunction(contextPlaceholder, PointerType::getUnqual(module.getContext()))
          .getCallee());

  SetVector<Function*> needing;
  needing.insert_range(kernelsOf(module));
  const auto addCallers = [&](Function& callee) {
    for (CallBase* call : callsOf(callee))
      needing.insert(call->getFunction());
  };
  addCallers(placeholder);
  for (size_t next = 0; next < needing.size(); ++next)
    if (!keepsSignature(*needing[next]))
      addCallers(*needing[next]);

  DenseMap<const Function*, Value*> contexts;
  for (Function* function : needing) {
    if (keepsSignature(*function)) {
      contexts[function] = loadFromSlot(*function);
    } else {
      auto* context = cast<Argument>(addParameter(*function));
      contexts[context->getParent()] = context;
    }
  }
  for (CallBase* call : callsOf(placeholder)) {
    call->replaceAllUsesWith(contexts.at(call->getFunction()));
    call->eraseFromParent();
  }
  placeholder.eraseFromParent();
}

} // namespace kiln
