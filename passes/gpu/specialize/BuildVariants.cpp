// A launch knows every view's address, extents and strides, which a compiler does not. So each
// kernel is copied for the cases that matter, and a launch takes the best copy whose facts hold.
//
//   define ptx_kernel void @triad(...)              ; before, and kept
//   define ptx_kernel void @triad$merged_4(...)     ; contiguous and aligned
//   define ptx_kernel void @triad$contiguous(...)   ; contiguous, short, and without overlap
//   define ptx_kernel void @triad$disjoint(...)     ; without overlap, if that frees any load
#include "passes/Passes.h"
#include "passes/analysis/Descriptions.h"
#include "passes/gpu/batches/HoldRows.h"
#include "passes/gpu/merging/BlockVariants.h"
#include "passes/gpu/merging/MergeThreads.h"
#include "passes/gpu/merging/Regroup.h"
#include "passes/gpu/variants/Assume.h"
#include "passes/gpu/variants/Copies.h"
#include "passes/gpu/variants/ExploitFacts.h"
#include "passes/gpu/variants/Indices.h"
#include "passes/gpu/variants/NarrowCounters.h"
#include "passes/gpu/variants/Overlap.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ir/Kernels.h"

using namespace llvm;

namespace kiln {
namespace {

/// A longer kernel is bound by its arithmetic, and copies of it are slow to compile.
constexpr unsigned maxInstructions = 2500;

void buildFor(Function& kernel, ModuleAnalysisManager& analyses) {
  const core::kernel& description = descriptionOf(kernel, analyses);
  if (description.general_only || kernel.hasOptNone())
    return;
  if (kernel.getInstructionCount() > maxInstructions)
    return remarkMissed(kernel.front().back(), "Variants",
                        "'" + description.name + "' has no variants, because it is very long");
  const std::vector<View> views = core::views_of(description);

  const std::optional<Variant> merged = addMergedVariant(kernel, analyses);
  if (merged) {
    addBlockVariants(*merged, analyses);
    addHeldVariant(*merged, analyses);
  }

  Variant contiguous = copyAsVariant(kernel, contiguousVariant);
  contiguous.explainsLoads = true;
  for (const View& view : views)
    assume(contiguous, contiguityOf(view, /*isNarrow=*/true), analyses);
  assume(contiguous, core::narrow_grid(), analyses);
  expandShortCopies(*contiguous.code, analyses);
  assumeNoOverlap(contiguous, analyses);
  exploitFacts(*contiguous.code, analyses);
  narrowCountersOf(contiguous, analyses);
  store(contiguous, analyses);
  addRegroupedVariants(kernel, contiguous, merged, analyses);

  if (hasLoadAfterStore(kernel, description)) {
    Variant disjoint = copyAsVariant(kernel, disjointVariant);
    assumeNoOverlap(disjoint, analyses);
    exploitFacts(*disjoint.code, analyses);
    store(disjoint, analyses);
  }
}

} // namespace

void buildVariants(Module& module, ModuleAnalysisManager& analyses) {
  for (Function* kernel : kernelsOf(module))
    buildFor(*kernel, analyses);
}

} // namespace kiln
