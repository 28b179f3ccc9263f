// LLVM's -O3, in two halves, so that variants can be made between them. Kernels get it whatever
// flags the host has.
//
//   call float @square(float %x)   ; before `kiln-simplify`, which inlines and canonicalises
//   fmul float %x, %x              ; after
//
// `kiln-optimize` first inlines what was linked in since, and then unrolls and pairs up.
#include "passes/Passes.h"
#include "passes/gpu/optimize/FoldFastMath.h"
#include "passes/gpu/optimize/ReadOnlyArrays.h"
#include "passes/gpu/toolkit/TargetMachine.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace kiln {
namespace {

void run(Module& module, ModuleAnalysisManager& analyses,
         function_ref<void(PassBuilder&, ModulePassManager&)> addPasses) {
  PipelineTuningOptions tuning;
  tuning.LoopVectorization = false; // the threads are parallel already
  tuning.LoopInterleaving = false;
  tuning.SLPVectorization = true; // pairs up half-precision arithmetic
  tuning.CallGraphProfile = false;
  const std::unique_ptr<TargetMachine> machine = createTargetMachine(Target::of(module));
  PassBuilder builder(machine.get(), tuning);
  ModulePassManager passes;
  addPasses(builder, passes);
  passes.run(module, analyses);
}

} // namespace

void simplify(Module& module, ModuleAnalysisManager& analyses) {
  run(module, analyses, [](PassBuilder& builder, ModulePassManager& passes) {
    builder.registerPeepholeEPCallback(
        [](FunctionPassManager& peephole, OptimizationLevel) { peephole.addPass(FoldFastMath()); });
    builder.invokePipelineStartEPCallbacks(passes, OptimizationLevel::O3);
    passes.addPass(
        builder.buildModuleSimplificationPipeline(OptimizationLevel::O3, ThinOrFullLTOPhase::None));
  });
}

void optimize(Module& module, ModuleAnalysisManager& analyses) {
  const ReadOnlyArrays readOnly(module);
  run(module, analyses, [](PassBuilder& builder, ModulePassManager& passes) {
    cantFail(builder.parsePassPipeline(
        passes, "function(simplifycfg),always-inline,"
                "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg)"));
    passes.addPass(
        builder.buildModuleOptimizationPipeline(OptimizationLevel::O3, ThinOrFullLTOPhase::None));
  });
  readOnly.markLoadsAgain(module);
}

} // namespace kiln
