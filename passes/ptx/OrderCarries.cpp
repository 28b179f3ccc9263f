// Prepares a module in which the carry flag goes from one statement of inline PTX to another.
//
// A whole chain of carries in one statement has no effects of its own. But it must not move between
// those two, and it may be the flag's source, so it becomes ordered. No call passes the flag on, so
// each function that takes or leaves one is inlined, even for a debugger.
#include "passes/Passes.h"
#include "passes/ir/InlinePtx.h"
#include "passes/ptx/Carries.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace kiln {
namespace {

CarryUse carryUseIn(Function& function) {
  std::string texts;
  for (const CallInst* statement : inlinePtxIn(function))
    texts += assemblyOf(*statement).getAsmString().str() + "\n";
  return carryUseOf(texts);
}

CarryUse carryUseIn(const CallInst& statement) {
  return carryUseOf(assemblyOf(statement).getAsmString());
}

void keepInOrder(CallInst& statement) {
  const InlineAsm& assembly = assemblyOf(statement);
  if (assembly.hasSideEffects())
    return;
  statement.setCalledOperand(InlineAsm::get(assembly.getFunctionType(), assembly.getAsmString(),
                                            assembly.getConstraintString(),
                                            /*hasSideEffects=*/true));
  markAsPtx(statement, PtxEffects::ordered);
}

/// In rounds, so that a function is judged with the statements of all its small callees.
void inlineOpenChains(SetVector<Function*> pending) {
  while (!pending.empty()) {
    SmallVector<Function*> open = pending.takeVector();
    erase_if(open, [](Function* each) {
      const CarryUse use = carryUseIn(*each);
      return !use.takes && !use.offers;
    });
    for (Function* function : open) {
      const SmallVector<CallBase*> calls = callsOf(*function);
      if (any_of(calls, [&](const CallBase* call) { return call->getFunction() == function; }))
        continue;
      for (CallBase* call : calls) {
        Function* const caller = call->getFunction();
        if (InlineFunctionInfo info;
            InlineFunction(*call, info, /*MergeAttributes=*/true).isSuccess())
          pending.insert(caller);
      }
    }
  }
}

} // namespace

void orderCarries(Module& module, ModuleAnalysisManager& analyses) {
  SmallVector<CallInst*> statements;
  for (Function& function : module)
    append_range(statements, inlinePtxIn(function));
  if (none_of(statements, [](const CallInst* each) { return carryUseIn(*each).takes; }))
    return;
  SetVector<Function*> holders;
  for (CallInst* statement : statements) {
    if (const CarryUse use = carryUseIn(*statement); use.takes || use.sets) {
      keepInOrder(*statement);
      holders.insert(statement->getFunction());
    }
  }
  inlineOpenChains(std::move(holders));
  prune(module, analyses);
}

} // namespace kiln
