// Every kernel is built for the CPU too, which cannot run PTX. A `kiln::ptx` that it can reach is a
// compile error. CUDA's `asm` is written for a GPU alone and must compile unchanged, so there the
// kernel fails if it gets that far.
//
//   %y = call float asm "ex2.approx.f32 $0, $1;" ... "kiln-cuda-asm"    ; before
//   call void @__kiln_fail(..., ptr @"reached inline PTX ...")          ; after
#include "passes/Passes.h"
#include "passes/analysis/Reachability.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ir/InlinePtx.h"
#include "passes/ir/Kernels.h"
#include "passes/rewrite/Failure.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace kiln {
namespace {

bool needsGuard(const Instruction& instruction) {
  return isInlinePtx(instruction) && !cast<CallInst>(instruction).hasFnAttr(mark::cudaAsm);
}

void simplifyAlone(Module& module) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager callGraphs;
  ModuleAnalysisManager modules;
  PassBuilder builder;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraphs);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraphs, modules);
  builder.buildModuleSimplificationPipeline(OptimizationLevel::O2, ThinOrFullLTOPhase::None)
      .run(module, modules);
}

/// A guard may have gone through arguments, captures or members, which `kiln-fold-cpu-target` does
/// not follow. So the verdict is an optimised copy's, whatever the host's flags are.
void reportUnguarded(Module& module, const GlobalSet& reaching) {
  SmallVector<Function*> roots = rootsOf(module);
  erase_if(roots, [&](Function* root) { return !reaching.contains(root); });
  const GlobalSet reached = reachedBy(roots);
  ValueToValueMapTy copies;
  const std::unique_ptr<Module> scratch = CloneModule(module, copies, [&](const GlobalValue* each) {
    return reached.contains(const_cast<GlobalValue*>(each));
  });
  for (Function& function : *scratch) {
    if (function.hasOptNone())
      function.removeFnAttr(Attribute::NoInline);
    function.removeFnAttr(Attribute::OptimizeNone);
    if (isRoot(function))
      function.setLinkage(GlobalValue::ExternalLinkage);
    // An unused result must not hide a statement from this check.
    for (CallInst* call : inlinePtxIn(function)) {
      call->setMemoryEffects(MemoryEffects::inaccessibleMemOnly());
      call->setCannotMerge();
    }
  }
  simplifyAlone(*scratch);
  for (Function& function : *scratch)
    for (const Instruction& call : make_filter_range(instructions(function), needsGuard))
      report(call, DS_Error,
             "the CPU back end can reach this PTX; put it under 'if (kiln::target::sm() >= ...)', "
             "and give the CPU another way");
}

} // namespace

void refuseCpuPtx(Module& module, ModuleAnalysisManager& analyses) {
  SmallVector<WeakVH> statements;
  for (Function* function : outlinedFunctions(module))
    append_range(statements, inlinePtxIn(*function));
  if (statements.empty())
    return;
  const GlobalSet reaching = ReferenceGraph(module).reaching(
      [](Function& function) { return any_of(instructions(function), needsGuard); });
  if (!reaching.empty())
    reportUnguarded(module, reaching);

  // A failure erases the rest of its block.
  for (Value* statement : statements)
    if (auto* call = cast_or_null<CallInst>(statement))
      failAt(*call, {"reached inline PTX, which the CPU back end cannot run"}, call->getDebugLoc());
  nameSitesInPlace(module);
  prune(module, analyses);
}

} // namespace kiln
