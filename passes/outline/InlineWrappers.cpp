// Kiln's headers wrap each primitive in `always_inline nodebug` functions. Inlining them now gives
// the primitive the line of the user's call, which diagnostics and run-time reports then name.
//
//   call void @syncthreads(), !dbg !7         ; before
//   call void @__kiln_syncthreads(), !dbg !7  ; after
#include "passes/Passes.h"
#include "passes/ir/Kernels.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace kiln {
namespace {

bool isWrapper(const Function* function) {
  return function && isOutlined(*function) && function->hasFnAttribute(Attribute::AlwaysInline) &&
         !function->getSubprogram();
}

/// Clang keeps each parameter in memory. That is most of a wrapper's code, and every later stage
/// would handle it once for each call. No debugger can see those variables.
void keepInRegisters(Function& wrapper) {
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : wrapper.getEntryBlock())
    if (auto* variable = dyn_cast<AllocaInst>(&instruction);
        variable && isAllocaPromotable(variable))
      variables.push_back(variable);
  DominatorTree dominators(wrapper);
  PromoteMemToReg(variables, dominators);
}

/// Callees first, so that each body is inlined once it is final.
void inlineInto(Function& caller, DenseSet<Function*>& visited) {
  if (!visited.insert(&caller).second)
    return;
  SmallVector<CallBase*> calls;
  for (Instruction& instruction : instructions(caller))
    if (auto* call = dyn_cast<CallBase>(&instruction); call && isWrapper(call->getCalledFunction()))
      calls.push_back(call);

  for (CallBase* call : calls) {
    Function& wrapper = *call->getCalledFunction();
    // An entry's call of its kernel is how the kernel is found again.
    if (attributeOf(wrapper, mark::outlined) == attributeOf(caller, mark::kernel))
      continue;
    inlineInto(wrapper, visited);
    InlineFunctionInfo info;
    if (&wrapper != &caller)
      InlineFunction(*call, info, /*MergeAttributes=*/true, /*CalleeAAR=*/nullptr,
                     /*InsertLifetime=*/false);
  }
  if (isWrapper(&caller))
    keepInRegisters(caller);
}

} // namespace

void inlineWrappers(Module& module, ModuleAnalysisManager& /*analyses*/) {
  DenseSet<Function*> visited;
  for (Function* function : outlinedFunctions(module))
    inlineInto(*function, visited);
}

} // namespace kiln
