#include "passes/gpu/merging/MergeStrands.h"

#include "passes/gpu/merging/JoinEqualArms.h"
#include "passes/gpu/merging/KeepPacked.h"
#include "passes/gpu/merging/Lockstep.h"
#include "passes/gpu/merging/MergedWarp.h"
#include "passes/gpu/optimize/RunPasses.h"
#include "passes/gpu/variants/Alignment.h"
#include "passes/gpu/variants/Assume.h"
#include "passes/gpu/variants/Indices.h"
#include "passes/gpu/variants/Substitute.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ir/Target.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

#include <numeric>

using namespace llvm;
using namespace llvm::Intrinsic;

namespace kiln {
namespace {

constexpr size_t sizeOfLibraryCall = 30;
/// Many early returns make the copies in which strands take turns grow with the square of the code.
constexpr size_t maxSizeOfTurns = 3000;
/// The cache has that much to spare in a kernel that waits for memory.
constexpr double maxGrowthInCycles = 1.5;

/// Each branch on which strands may disagree gets a copy of all the code until they meet again.
size_t sizeOfTurns(const StrandAnalysis& analysis) {
  size_t size = 0;
  for (const auto& [start, region] : analysis.regions())
    for (const BasicBlock* block : region.blocks)
      size += block->size();
  return size;
}

/// A barrier that counts threads now counts each for all its strands.
void scaleCounts(Function& code, unsigned strands) {
  for (Instruction& count : instructions(code)) {
    if (!isBlockBarrier(count) || count.use_empty())
      continue;
    Value* scaled = IRBuilder<>(count.getNextNode()).CreateShl(&count, Log2_32(strands));
    count.replaceUsesWithIf(scaled, [&](Use& use) { return use.getUser() != scaled; });
  }
}

/// A real warp holds several of the user's, which may come to a barrier by different paths.
void unalignBarriers(Function& code) {
  for (const auto& [aligned, free] :
       {std::pair(nvvm_barrier_cta_sync_aligned_all, nvvm_barrier_cta_sync_all),
        std::pair(nvvm_barrier_cta_red_popc_aligned_all, nvvm_barrier_cta_red_popc_all)})
    for (Instruction* call : callsIn(code, aligned))
      cast<CallInst>(call)->setCalledFunction(getOrInsertDeclaration(code.getParent(), free));
}

/// Whether `bits` is below `bound`, a power of two, by a test of each index that it joins.
Value* emitIsBelow(IRBuilder<>& builder, Value* bits, Value* bound) {
  const auto* joined = dyn_cast<PossiblyDisjointInst>(bits);
  if (!joined || joined->isDisjoint() || !joined->hasOneUse())
    return builder.CreateICmpULT(bits, bound);
  Value* const first = emitIsBelow(builder, joined->getOperand(0), bound);
  return builder.CreateAnd(first, emitIsBelow(builder, joined->getOperand(1), bound));
}

/// LLVM makes `(i | j) < 1024` of `i < 1024 && j < 1024`, which no longer looks like bounds checks.
void separateBoundsChecks(Function& code) {
  using namespace PatternMatch;
  SmallVector<WeakTrackingVH> replaced;
  for (Instruction& test : instructions(code)) {
    CmpPredicate order;
    Value* bits = nullptr;
    const APInt* limit = nullptr;
    if (!match(&test, m_ICmp(order, m_Value(bits), m_APInt(limit))) ||
        !match(bits, m_Or(m_Value(), m_Value())))
      continue;
    const bool isAbove = order == ICmpInst::ICMP_UGT;
    const APInt bound = *limit + isAbove;
    if (!bound.isPowerOf2() || !(isAbove || order == ICmpInst::ICMP_ULT))
      continue;
    IRBuilder<> builder(&test);
    Value* const isBelow = emitIsBelow(builder, bits, ConstantInt::get(bits->getType(), bound));
    test.replaceAllUsesWith(isAbove ? builder.CreateNot(isBelow) : isBelow);
    replaced.emplace_back(&test);
  }
  RecursivelyDeleteTriviallyDeadInstructions(replaced);
}

void shareAmongStrands(Function& code, ModuleAnalysisManager& analyses) {
  runPasses(code,
            "simplifycfg,loop(loop-unroll-full),simplifycfg,early-cse,"
            "instcombine<no-verify-fixpoint>,kiln-infer-spaces",
            analyses);
  while (dropNeedlessShuffles(code))
    runPasses(code, "early-cse,instcombine<no-verify-fixpoint>", analyses);
  shareBases(code, analyses);
  runPasses(code, "instcombine<no-verify-fixpoint>,early-cse<memssa>,simplifycfg", analyses);
}

/// A width that had to be a multiple of the strands, for alignment's sake, leaves no strand over.
void dropNeedlessTails(const Variant& variant, ModuleAnalysisManager& analyses) {
  bool changed = false;
  for (const core::fact& fact : variant.description.facts) {
    if (!isAboutAlignment(fact))
      continue;
    if (Argument& number = *variant.code->getArg(fact.terms.front().index);
        number.getType()->isIntegerTy()) {
      clearLowBits(number, countr_zero<uint64_t>(fact.operand));
      changed = true;
    }
  }
  if (changed)
    runPasses(*variant.code, "instcombine<no-verify-fixpoint>,early-cse,simplifycfg", analyses);
}

void putOnTrial(Variant& variant, const Instruction& access, StringRef harm) {
  variant.description.on_trial = true;
  remarkMissed(access, "Merge",
               "threads are merged only if that is measured to be faster, because " +
                   describeAccess(access) + harm);
}

std::optional<Obstacle> judge(Variant& variant, const Traffic& alone, const Traffic& merged) {
  constexpr int64_t typicalStep = 4;
  const unsigned strands = variant.description.merged_threads;
  const double lines = merged.lines(typicalStep * strands);
  const double linesApart = strands * alone.lines(typicalStep);
  if (merged.instructions() >= 0.75 * strands * alone.instructions() ||
      merged.lines(typicalStep * strands, typicalStep) > maxGrowthInCycles * linesApart) {
    const Traffic::Access* narrow = find_if(merged.accesses, [](const Traffic::Access& access) {
      const Instruction* each = access.instruction;
      return access.step != 0 &&
             !(isa<LoadInst, StoreInst>(each) && getLoadStoreType(each)->isVectorTy());
    });
    const Instruction* where =
        narrow == merged.accesses.end() ? &variant.code->front().front() : narrow->instruction;
    return Obstacle{where, describeAccess(*where) + " would not become a wide one"};
  }
  // A kernel that makes little use of shared memory spends its time waiting for its first loads.
  const bool isBusy = alone.allInstructions() > 4 * alone.instructions();
  // A gather costs the same if its indices are random or its table is small, and more if they rise.
  // Global and shared memory take turns in one cache, but how often threads run each access is only
  // a guess. Both leave the last word to the launch.
  if (lines > maxGrowthInCycles * linesApart) {
    const Instruction& gather =
        *find_if(merged.accesses, std::mem_fn(&Traffic::Access::isGather))->instruction;
    putOnTrial(variant, gather, " may then touch more cache lines");
  } else if (lines + merged.bankCycles(typicalStep * strands) >
             (isBusy ? 1 : 2) * maxGrowthInCycles *
                 (linesApart + strands * alone.bankCycles(typicalStep))) {
    putOnTrial(variant, merged.worstInBanks(typicalStep * strands),
               " would then have bank conflicts");
  }
  return std::nullopt;
}

} // namespace

void normalizeForStrands(Function& code, ModuleAnalysisManager& analyses) {
  joinEqualArms(code);
  separateBoundsChecks(code);
  runPasses(code, "lower-switch,mergereturn,loop-simplify", analyses);
}

size_t sizeOf(const Function& kernel) {
  return kernel.getInstructionCount() +
         sizeOfLibraryCall * count_if(instructions(kernel), [](const Instruction& each) {
           return isa<CallInst>(each) && !isa<IntrinsicInst>(each);
         });
}

unsigned strandsForWideAccesses(const Traffic& traffic, unsigned most) {
  int64_t strands = 0;
  for (const Traffic::Access& access : traffic.accesses)
    if (access.step > 0 && *access.step % widestAccess != 0)
      strands =
          std::min(strands ? strands : most, widestAccess / std::gcd(*access.step, widestAccess));
  return strands;
}

std::optional<Obstacle> mergeStrands(Function& code, Instruction* seed, unsigned strands,
                                     ModuleAnalysisManager& analyses) {
  normalizeForStrands(code, analyses);
  const StrandAnalysis analysis(code, seed, strands);
  if (std::optional<Obstacle> obstacle = findObstacleInRegions(analysis))
    return obstacle;
  if (sizeOfTurns(analysis) > maxSizeOfTurns)
    return Obstacle{analysis.regions().front().first->getTerminator(),
                    "neighbouring threads may part at many branches from here on"};
  for (const Instruction& barrier : instructions(code))
    if (isBlockBarrier(barrier) && analysis.shapeOf(&barrier).kind != Shape::Uniform)
      return Obstacle{&barrier, "this barrier counts threads that may differ"};
  runStrandsInStep(code, analysis);
  scaleCounts(code, strands);
  unalignBarriers(code);
  shareAmongStrands(code, analyses);
  return std::nullopt;
}

std::optional<Obstacle> joinNeighbours(Variant& variant, Instruction* seed, const Traffic& alone,
                                       ModuleAnalysisManager& analyses) {
  Function& code = *variant.code;
  const unsigned strands = variant.description.merged_threads;
  variant.description.needs_waves = any_of(alone.accesses, [](const Traffic::Access& access) {
    return access.instruction->isAtomic() && access.step == 0;
  });
  // Rows that share a scattered access make up for it.
  if (variant.description.merged_rows == 1) {
    if (const Instruction* load = alone.walkAlongOwnRow())
      putOnTrial(variant, *load, " would then keep more rows in the cache at once");
    else if (const Instruction* store = alone.sparseStore())
      putOnTrial(variant, *store, " would then write to more cache lines");
  }
  variant.description.on_trial |= alone.isBoundByArithmetic();
  normalizeForStrands(code, analyses);
  keepIndicesPacked(variant, seed, strands);
  if (std::optional<Obstacle> obstacle = mergeStrands(code, seed, strands, analyses))
    return obstacle;
  assumeAligned(variant, analyses);
  runPasses(code, "kiln-vectorize", analyses);
  dropNeedlessTails(variant, analyses);
  return judge(variant, alone, Traffic(code));
}

} // namespace kiln
