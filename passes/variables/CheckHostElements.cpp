// Indexing a `device_array` compiles everywhere, so that a kernel may do it through a reference.
// Each such access calls a marker. In code that no kernel reaches, it is an error at once; in the
// host's own version of a function that kernels call, it stops the program if it runs.
//
//   call void @__kiln_device_element()          ; before
//   call void @kiln_outside_kernel(…)           ; after `kiln-guard-host-uses`
#include "passes/Passes.h"
#include "passes/analysis/Reachability.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ir/Views.h"
#include "passes/rewrite/Rewriting.h"

using namespace llvm;

namespace kiln {

void checkHostElements(Module& module, ModuleAnalysisManager& /*analyses*/) {
  Function* const marker = module.getFunction(deviceElementMarker);
  if (!marker)
    return;
  const GlobalSet deviceCode = mayBeReachedByKernels(module);

  SetVector<Function*> wrappers;
  wrappers.insert(marker);
  for (size_t next = 0; next < wrappers.size(); ++next) {
    for (CallBase* call : callsOf(*wrappers[next])) {
      Function* const caller = call->getFunction();
      if (caller->hasFnAttribute(Attribute::AlwaysInline) && !caller->getSubprogram())
        wrappers.insert(caller);
      else if (!deviceCode.contains(caller))
        report(*call, DS_Error,
               "this is device memory, which only a kernel can use; on the host, use kiln::to_host "
               "or kiln::read_element");
    }
  }
}

} // namespace kiln
