// The variant `merged`: one thread does the work of a few neighbours along x, with wide accesses.
//
// With V strands, a real block is (x / V, y, z) threads if the kernel uses shared memory or
// barriers. Otherwise it is (x / V, n, y): n of the user's blocks side by side, or the blocks would
// be too small to fill the GPU.
#include "passes/gpu/merging/MergeThreads.h"

#include "passes/Passes.h"
#include "passes/analysis/Descriptions.h"
#include "passes/gpu/merging/KeepPacked.h"
#include "passes/gpu/merging/Layouts.h"
#include "passes/gpu/merging/MergeStrands.h"
#include "passes/gpu/merging/MergedWarp.h"
#include "passes/gpu/optimize/RunPasses.h"
#include "passes/gpu/variants/Assume.h"
#include "passes/gpu/variants/Copies.h"
#include "passes/gpu/variants/ExploitFacts.h"
#include "passes/gpu/variants/Indices.h"
#include "passes/gpu/variants/NarrowCounters.h"
#include "passes/gpu/variants/Overlap.h"
#include "passes/gpu/variants/Substitute.h"
#include "passes/ir/Diagnostic.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::Intrinsic;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

constexpr unsigned maxStrands = 16;
/// Blocks that are kept shrink by this factor, and must still hold whole warps.
constexpr unsigned maxStrandsInBlock = 4;

/// With whole warps along x, a vote that all of a warp's threads reach has a known result.
std::optional<Obstacle> assumeWholeWarps(Variant& variant, unsigned strands,
                                         ModuleAnalysisManager& analyses) {
  Function& code = *variant.code;
  // What follows relies on it even if the code never reads the block's width.
  variant.require(core::whole_warps());
  assume(variant, core::whole_warps(), analyses);
  IRBuilder<> builder(code.getContext());
  builder.SetInsertPointPastAllocas(&code);
  replaceCalls(callsIn(code, nvvm_read_ptx_sreg_laneid),
               builder.CreateAnd(builder.CreateIntrinsic(xAxis.thread, {}), warpSize - 1));
  for (;;) {
    runPasses(code, "instcombine<no-verify-fixpoint>,simplifycfg,early-cse", analyses);
    normalizeForStrands(code, analyses);
    const StrandAnalysis warp(code, callsIn(code, xAxis.thread), warpSize);
    SmallVector<Instruction*> votes = callsIn(code, nvvm_vote_ballot_sync);
    erase_if(votes, [&](Instruction* vote) {
      return !match(vote, m_Intrinsic<nvvm_vote_ballot_sync>(m_AllOnes(), m_One())) ||
             any_of(warp.regions(), [&](const auto& each) {
               return each.second.blocks.contains(vote->getParent());
             });
    });
    if (votes.empty())
      return findObstacleInWarp(code, warp, strands);
    replaceCalls(votes, ConstantInt::getAllOnesValue(builder.getInt32Ty()));
  }
}

std::optional<Obstacle> merge(Variant& variant, ModuleAnalysisManager& analyses) {
  Function& code = *variant.code;
  const bool keepsBlocks = variant.description.keeps_blocks;
  const bool needsWarps = usesWarp(code);
  normalizeForStrands(code, analyses);
  const Traffic before(code);
  const unsigned strands =
      strandsForWideAccesses(before, keepsBlocks || needsWarps ? maxStrandsInBlock : maxStrands);
  const Instruction* first =
      before.accesses.empty() ? code.back().getTerminator() : before.accesses.front().instruction;
  if (strands == 0)
    return Obstacle{first, "neighbouring threads do not access neighbouring small elements"};
  if (sizeOf(code) * strands > maxMergedSize)
    return Obstacle{first, "each has much to compute"};
  assumeDividendsPositive(variant, analyses);
  if (needsWarps)
    if (std::optional<Obstacle> obstacle = assumeWholeWarps(variant, strands, analyses))
      return obstacle;

  const Traffic alone(code);
  variant.description.merged_threads = strands;
  if (!keepsBlocks)
    packBlocks(variant);
  return joinNeighbours(variant, shortenBlocks(code, xAxis, strands), alone, analyses);
}

} // namespace

std::optional<Variant> addMergedVariant(Function& kernel, ModuleAnalysisManager& analyses) {
  const core::kernel& description = descriptionOf(kernel, analyses);
  const bool keepsBlocks = description.cooperative || usesBlock(kernel);
  core::hidden_argument_list hidden;
  if (!keepsBlocks)
    hidden = {core::hidden_argument::grid_width};
  if (!core::has_room_for(description, hidden))
    return std::nullopt;
  const std::vector<View> views = core::views_of(description);
  Variant variant = copyAsVariant(kernel, mergedVariant, hidden);
  variant.description.keeps_blocks = keepsBlocks;
  Function& code = *variant.code;
  // LLVM's last step may have joined the loads of two paths, of which one reads a local variable.
  runPasses(code, "sroa,lower-switch", analyses);
  expandShortCopies(code, analyses);
  std::optional<Obstacle> obstacle = findForbiddenOperation(code);
  if (!obstacle) {
    // Strands share most index arithmetic, so a long vector need not lose this variant to save
    // some.
    for (const View& view : views)
      assume(variant, contiguityOf(view, /*isNarrow=*/view.rank > 1), analyses);
    // Otherwise the variant also serves launches that work in place.
    if (hasLoadAfterStore(code, description))
      assumeNoOverlap(variant, analyses);
    exploitFacts(code, analyses);
    narrowCountersOf(variant, analyses);
    obstacle = merge(variant, analyses);
  }
  if (obstacle) {
    remarkMissed(*obstacle->where, "Merge", "threads are not merged, because " + obstacle->reason);
    eraseFunction(code, analyses);
    return std::nullopt;
  }
  // Builds for other architectures may merge differently, and then must not share the name.
  code.setName(code.getName() + (keepsBlocks ? "_in_block_" : "_") +
               Twine(variant.description.merged_threads));
  store(variant, analyses);
  return variant;
}

void mergeThreads(Module& module, ModuleAnalysisManager& analyses) {
  for (Function* kernel : kernelsOf(module))
    addMergedVariant(*kernel, analyses);
}

} // namespace kiln
