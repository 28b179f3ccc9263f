// `[[kiln::fastmath]]` allows approximations in a function and in all that it calls. The callees
// may have other callers, so they are copied.
//
//   %q = fdiv float %a, %b                            ; before
//   %q = fdiv reassoc nsz arcp contract afn float %a, %b  ; after
//
// Unlike -ffast-math it does not assume that NaNs and infinities are absent, and neither does
// CUDA's.
#include "passes/Passes.h"
#include "passes/ir/Kernels.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace kiln {

void applyFastMath(Module& module, ModuleAnalysisManager& /*analyses*/) {
  FastMathFlags flags = FastMathFlags::getFast();
  flags.setNoNaNs(false);
  flags.setNoInfs(false);

  SmallVector<Function*> pending;
  for (Function& function : module)
    if (function.hasFnAttribute(mark::fastMath))
      pending.push_back(&function);

  DenseMap<Function*, Function*> copies;
  while (!pending.empty()) {
    for (Instruction& instruction : instructions(*pending.pop_back_val())) {
      if (isa<FPMathOperator>(instruction))
        instruction.setFastMathFlags(flags);
      auto* call = dyn_cast<CallBase>(&instruction);
      Function* callee = call ? call->getCalledFunction() : nullptr;
      if (!callee || callee->empty() || !isOutlined(*callee) ||
          callee->hasFnAttribute(mark::fastMath))
        continue;
      Function*& copy = copies[callee];
      if (!copy) {
        ValueToValueMapTy unused;
        copy = pending.emplace_back(CloneFunction(callee, unused));
      }
      call->setCalledFunction(copy);
    }
  }
}

} // namespace kiln
