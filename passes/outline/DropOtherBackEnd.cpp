// Kiln's algorithms have kernels for a GPU and kernels for the CPU, and every kernel is built for
// both. Each back end removes the calls of the functions that are marked for the other, so that it
// spends no time on their code.
#include "passes/Passes.h"
#include "passes/ir/Kernels.h"

#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace kiln {
namespace {

void dropCalls(Module& module, StringRef unwanted, ModuleAnalysisManager& analyses) {
  bool hasDropped = false;
  for (Function& function : module)
    if (function.hasFnAttribute(unwanted) && isOutlined(function))
      for (User* call : make_early_inc_range(function.users())) {
        cast<CallInst>(call)->eraseFromParent();
        hasDropped = true;
      }
  if (hasDropped)
    prune(module, analyses);
}

} // namespace

void dropCpuOnly(Module& module, ModuleAnalysisManager& analyses) {
  dropCalls(module, mark::cpuOnly, analyses);
}

void dropGpuOnly(Module& module, ModuleAnalysisManager& analyses) {
  dropCalls(module, mark::gpuOnly, analyses);
}

} // namespace kiln
