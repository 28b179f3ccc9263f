// Views call a hook with each index, and another with what a change of shape requires. Under the
// `checked` option those become tests; without, they go.
//
//   call void @__kiln_check_index(i64 %i, i64 %n)   ; before
//
//   %outside = icmp uge i64 %i, %n                  ; after
//   br i1 %outside, label %fail, label %go.on
#include "passes/Passes.h"
#include "passes/ir/Kernels.h"
#include "passes/ir/Options.h"
#include "passes/ir/Views.h"
#include "passes/rewrite/Failure.h"
#include "passes/rewrite/Rewriting.h"

using namespace llvm;

namespace kiln {
namespace {

void addTest(CallBase& hook) {
  Value* index = hook.getArgOperand(0);
  Value* extent = hook.getArgOperand(1);
  failIf(*IRBuilder<>(&hook).CreateICmpUGE(index, extent), hook,
         {.format = "index %zd is out of range for an extent of %zd", .numbers = {index, extent}});
}

void addRequirement(CallBase& hook) {
  failIf(*IRBuilder<>(&hook).CreateNot(hook.getArgOperand(0)), hook,
         {.format = "%s", .text = hook.getArgOperand(1)});
}

} // namespace

void checkIndices(Module& module, ModuleAnalysisManager& /*analyses*/) {
  const bool checked = Options::of(module).checked;
  for (Function* function : outlinedFunctions(module)) {
    const StringRef name = *attributeOf(*function, mark::outlined);
    if (name != "__kiln_check_index" && name != "__kiln_require")
      continue;
    for (CallBase* hook : callsOf(*function)) {
      if (checked)
        (name == "__kiln_require" ? addRequirement : addTest)(*hook);
      hook->eraseFromParent();
    }
  }
  if (Function* marker = module.getFunction(deviceElementMarker))
    for (CallBase* call : callsOf(*marker))
      if (isOutlined(*call->getFunction()))
        call->eraseFromParent();
}

} // namespace kiln
