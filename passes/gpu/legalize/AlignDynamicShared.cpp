// Dynamic shared memory follows the shared variables, so aligning it costs a kernel up to 112 of
// its bytes. It is aligned to more than 16 only in a module that relies on that.
//
//   %start = call ptr @__kiln_dynamic_shared()
//   call void @llvm.assume(i1 true) ["align"(ptr %start, i64 128)]
//
//   @kiln_dynamic_shared_memory = external addrspace(3) global [0 x i8], align 128  ; after
#include "passes/Passes.h"
#include "passes/ir/Symbols.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/Analysis/AssumeBundleQueries.h"

using namespace llvm;

namespace kiln {

void alignDynamicShared(Module& module, ModuleAnalysisManager& /*analyses*/) {
  Function* primitive = module.getFunction("__kiln_dynamic_shared");
  GlobalVariable* memory = module.getNamedGlobal(dynamicSharedName);
  if (!primitive || !memory)
    return;
  for (CallBase* call : callsOf(*primitive))
    for (const Use& use : call->uses())
      if (const RetainedKnowledge known = getKnowledgeFromUse(&use, {Attribute::Alignment}))
        memory->setAlignment(std::max(memory->getAlign().valueOrOne(), Align(known.ArgValue)));
}

} // namespace kiln
