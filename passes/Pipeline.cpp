// The order of the passes in the host module. gpu/Pipeline.cpp has that in a device module.
#include "passes/Pipeline.h"

#include "passes/Passes.h"
#include "passes/gpu/workarounds/Workarounds.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ir/Kernels.h"
#include "passes/ir/Options.h"
#include "passes/manager/Steps.h"
#include "passes/program/ProgramSection.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace kiln {
namespace {

bool hasDeviceCode(Module& module) { return any_of(module, isRoot); }

bool isOfWholeProgram(Module& module) {
  return Options::of(module).wholeProgram && !hasErrors(module);
}

bool hasDeferredKernels(Module& module) { return module.getNamedGlobal(linkStepAnchor) != nullptr; }

bool hasBlockEntries(Module& module) {
  return any_of(module, [](const Function& each) { return each.hasMetadata(mark::likelyFacts); });
}

} // namespace

void addPipeline(ModulePassManager& passes) {
  addWorkaroundsForClang(passes);
  // clang-format off
  Step::stage(Stage::Import, {
    importAnnotations,
    importPtx,
    importCudaAsm,
    spreadAddressTables,
    lowerCudaVariables,
    defineFastMath,
    checkVariableAccess,
    findLinks,
    checkHostElements,
    findFixedTables,
    Step::when(isOfWholeProgram, {evaluateConstants, deferKernels}),
  }).addTo(passes);
  Step::when(hasDeviceCode, {
    Step::stage(Stage::Outline, {
      evaluateConstants,
      outline,
      wrapImports,
      lowerComputedGotos,
      stripExceptions,
      checkVirtualTables, // while the calls are as Clang made them
      prune,
      dropNoAlias, // inlining would turn the attribute into metadata
      keepGuards,
      markCooperative,
      inlineWrappers,
      gatherReferences,
      flattenArguments,
      adaptConventions,
    }),
    Step::stage(Stage::Prepare, {
      replaceThrows,
      recognizeFailures,
      checkAllocations,
      checkIndices,
      checkVirtualCalls,
      prune,
      locateFailures,
      placeTiles,
      placeShared,
      nameVariables,
      markImporters,
    }),
    // It takes its copy before the CPU's meaning is filled in.
    Step::stage(Stage::Embed, {embedDeviceCode}),
    Step::stage(Stage::Cpu, {
      dropGpuOnly,
      foldCpuTarget,
      refuseCpuPtx,
      lowerTableChecks,
      yieldInSpins,
      lowerCpuFailures,
      lowerCpuTiles,
      lowerCpuPrimitives,
      passContext,
      buildCpuEntries,
    }),
    Step::stage(Stage::Register, {weakenImports, registerModule, dropDeadCode}),
  }).addTo(passes);
  // clang-format on
  Step::when(hasDeferredKernels, {dropDeadCode}).addTo(passes);
  Step(foldHostTarget).addTo(passes);
  Step(guardHostUses).addTo(passes);
}

void addLatePasses(PassBuilder& builder) {
  builder.registerOptimizerEarlyEPCallback(
      [](ModulePassManager& passes, OptimizationLevel, ThinOrFullLTOPhase) {
        Step::when(hasBlockEntries, {specializeCpuEntries}).addTo(passes);
      });
}

void registerPassNames(PassBuilder& builder) {
  registerPasses(builder);
  guardCombining(builder);
  builder.registerPipelineParsingCallback(
      [](StringRef name, ModulePassManager& passes, ArrayRef<PassBuilder::PipelineElement>) {
        if (name == "kiln")
          addPipeline(passes);
        return name == "kiln";
      });
}

} // namespace kiln
