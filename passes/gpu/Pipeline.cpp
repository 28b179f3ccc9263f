#include "passes/gpu/Pipeline.h"

#include "passes/Passes.h"
#include "passes/analysis/Reachability.h"
#include "passes/gpu/portability/LongDouble.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ir/Marks.h"
#include "passes/manager/Steps.h"

using namespace llvm;

namespace kiln {
namespace {

bool hasNoErrors(Module& module) { return !hasErrors(module); }

bool usesPointersToCode(Module& module) {
  return module.getFunction(mark::isTable) || any_of(module, callsThroughPointer);
}

} // namespace

ModulePassManager buildDevicePipeline(Build build) {
  ModulePassManager passes;
  // clang-format off
  Step::stage(Stage::Legalize, {
    dropCpuOnly,
    foldGpuTarget,
    orderCarries,
    preferLibdevice, // early, since the bodies that it drops are for the host
    stripInstrumentation,
    relaxFloatingPoint,
    lowerPrintf,
    linkDeviceLibrary, // written for the host's layouts, so retargeted with the rest
    alignDynamicShared,
    lowerHostAssembly,
    lowerHostIntrinsics,
    markUnsupported,
    scopeAtomics,
    pinHostLayout,
    retarget,
    assignAddressSpaces,
    placeVariables,
    exposeSymbols,
    limitRegisters,
    markCachedAccesses,
    lowerHalves,
    applyFastMath,
    recognizeMath,
    Step::onlyIf(build == Build::ForDebugger, keepDebuggable),
  }).addTo(passes);
  Step::stage(Stage::Simplify, {
    relateIndices, // before sums lose their flags
    simplify,
    Step::when(usesPointersToCode, {
      foldTableChecks,
      promoteCalls,
      simplify,
      foldTableChecks, // inlining shows more objects' tables
      lowerTableChecks,
    }),
    unrollOverArrays,
    Step::when(usesLongDouble, {demoteLongDouble, simplify}),
    lowerWideIntegers,
    mapMath, // maths stays whole until here, so that it is folded and hoisted as one operation
    relaxCachedAccesses,
    lowerGpuTiles, // now that views have dissolved into the kernel's parameters
    build == Build::Optimized ? reportUnsupported : cutUnsupported,
  }).addTo(passes);
  Step::when(hasNoErrors, {
    Step::stage(Stage::Specialize, {
      dropNeedlessVirtualChecks,
      guardStack,
      reportDoubles,
      dropNanChecks,
      settleRounding,
      scaleTinyFactors, // now that no flag lets the factors be joined again
      describeLibdevice,
      findAccessedPointers,
      findFreeBlocks, // after describeLibdevice, which says what libdevice's functions touch
      findUnwrittenPointers, // likewise
      honourRestrict, // after rounding is settled, which it must not change
      buildVariants,
      describeReach,
    }),
    Step::stage(Stage::Optimize, {
      moveColdPaths,
      jamLoops,
      batchRaggedLoops,
      batchLongLoops, // while a maths function is one instruction
      multiplyByReciprocals, // after the passes that want to see divisions
      followUnrollPragmas,
      linkLibdevice,
      inlineGridBarriers,
      optimize,
      pairHalves, // after that, which would take the pairs apart
      Step::onlyIf(build != Build::ForDebugger, unrollStrides),
      finishVariants,
      makeRoomForStaging,
    }),
    Step::stage(Stage::Lower, {
      injectCacheOperators,
      flushDenormals,
      lowerLocalAtomics,
      lowerAtomics, // inline PTX would have hidden them from the optimiser
      shareFailureCalls,
      lowerGpuFailures, // so late, that a kernel whose checks were all optimised away pays nothing
      shareStrides,
      widenExtremes,
      widenInWords,
      testBitsInPlace,
      orientLatches,
      locatePtx,
    }),
  }).addTo(passes);
  // clang-format on
  return passes;
}

} // namespace kiln
