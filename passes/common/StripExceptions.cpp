// Nothing unwinds in a kernel, on either back end, so its landing pads are dead.
//
//   invoke void @f() to label %next unwind label %cleanup  ; before
//   call void @f()                                         ; after
#include "passes/Passes.h"
#include "passes/support/Kernels.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace kiln {

void stripExceptions(Module& module) {
  for (Function* function : outlinedFunctions(module)) {
    if (!function->hasPersonalityFn())
      continue;
    for (BasicBlock& block : *function)
      if (auto* invoke = dyn_cast<InvokeInst>(block.getTerminator()))
        changeToCall(invoke);
    EliminateUnreachableBlocks(*function);
    function->setPersonalityFn(nullptr);
  }
}

} // namespace kiln
