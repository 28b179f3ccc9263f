// Code that is kept for a debugger still has the paths which optimisation would have removed, and
// those may hold what a GPU cannot run. An optimised copy has been checked by now, so they are
// never taken, unless the debugger changes a variable.
//
//   call void @kiln.unsupported()                                 ; before
//   call void @__kiln_fail(..., ptr @"reached code that ...")     ; after
#include "passes/Passes.h"
#include "passes/gpu/unsupported/Unsupported.h"
#include "passes/ir/Marks.h"
#include "passes/rewrite/Failure.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/IR/Constants.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace kiln {

void cutUnsupported(Module& module, ModuleAnalysisManager& /*analyses*/) {
  const auto cannotRun = [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    return call && call->getCalledFunction() && isMissing(*call->getCalledFunction());
  };
  // Passing a variable's address does no harm, and the optimised copy has shown that none is read.
  if (Function* mark = module.getFunction(mark::unsupported))
    for (CallBase* call : callsOf(*mark))
      if (call->hasFnAttr(mark::subject))
        call->eraseFromParent();
  SmallVector<GlobalObject*> missing;
  for (GlobalObject& object : module.global_objects())
    if (isMissing(object))
      missing.push_back(&object);
  for (Function& function : module) {
    if (function.isDeclaration())
      continue;
    for (BasicBlock& block : function)
      if (const auto found = find_if(block, cannotRun); found != block.end())
        failAt(*found, {"reached code that a GPU cannot run"}, found->getDebugLoc());
    EliminateUnreachableBlocks(function);
  }
  for (GlobalObject* object : missing) {
    object->replaceAllUsesWith(Constant::getNullValue(object->getType()));
    object->eraseFromParent();
  }
  nameSitesInPlace(module);
}

} // namespace kiln
