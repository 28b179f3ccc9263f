// The host's own version of a helper still calls primitives. It is rarely used, but must link, and
// must not give a made-up answer if it does run.
//
//   %x = call i32 @__kiln_special_register(i32 0)                          ; before
//   call void @kiln_outside_kernel(ptr @"a thread index", ptr @"app.cpp:7")  ; after
#include "passes/Passes.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ir/Operations.h"
#include "passes/ir/Views.h"
#include "passes/rewrite/Rewriting.h"

using namespace llvm;

namespace kiln {
namespace {

/// Empty unless only a kernel may call `function`.
std::string subjectOf(const Function& function) {
  if (function.getName() == deviceElementMarker)
    return "an element of a device_array";
  if (!isPrimitive(function))
    return "";
  const StringRef name = findPrimitive(function)->primitive;
  if (name == "use_tiles" || name == "begin_pipeline")
    return "a tile";
  return name == "special_register" ? "a thread or block index" : ("kiln::" + name).str();
}

} // namespace

void guardHostUses(Module& module, ModuleAnalysisManager& /*analyses*/) {
  for (Function& primitive : make_early_inc_range(module)) {
    const std::string what = subjectOf(primitive);
    if (what.empty())
      continue;
    for (CallBase* call : callsOf(primitive)) {
      IRBuilder<> builder(call);
      CallInst* guard =
          callExternal(builder, "kiln_outside_kernel", builder.getVoidTy(),
                       {internString(module, what), internString(module, siteOf(*call))});
      guard->setDoesNotReturn();
      guard->setDoesNotThrow();
      call->replaceAllUsesWith(PoisonValue::get(call->getType()));
      call->eraseFromParent();
    }
    if (primitive.use_empty())
      primitive.eraseFromParent();
  }
}

} // namespace kiln
