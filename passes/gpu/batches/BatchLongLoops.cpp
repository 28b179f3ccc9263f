// A thread that runs a long loop by itself is slow in two ways, and batches of iterations mend
// both.
//
// - If it walks along a row of its own, each load of its warp touches 32 cache lines. Loads of 16
//   bytes need a quarter of those visits, but rows must be aligned for them.
// - If the launch has few threads, nothing hides the time that a load takes but the thread's other
//   loads. To have many on their way costs registers, which only such a launch can spare. So can
//   one whose threads read their rows again, since those stay in the cache only if few threads run.
//
//   define ptx_kernel void @dot$contiguous(...)   ; before, and kept
//   define ptx_kernel void @dot$wide(...)         ; `n` is a multiple of 4
//   define ptx_kernel void @dot$deep(...)         ; there are few threads
//
// Merged threads get short batches, which make their loads along a row wide.
#include "passes/Passes.h"
#include "passes/analysis/Descriptions.h"
#include "passes/gpu/batches/Batches.h"
#include "passes/gpu/optimize/RunPasses.h"
#include "passes/gpu/variants/Assume.h"
#include "passes/gpu/variants/Formulas.h"
#include "passes/gpu/variants/Indices.h"
#include "passes/gpu/variants/Sums.h"
#include "passes/ir/Kernels.h"
#include "passes/ir/Target.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

#define DEBUG_TYPE "kiln-batch-long-loops"
ALWAYS_ENABLED_STATISTIC(batched, "Loops that run in batches");
ALWAYS_ENABLED_STATISTIC(widened, "Walks in them whose accesses can be wide");

namespace kiln {
namespace {

constexpr unsigned maxBatch = 32;
/// `ptxas` has that many loads on their way without any help.
constexpr unsigned minDeepBatch = 8;
/// A shorter loop is over before a deep batch pays.
constexpr unsigned minDeepIterations = 32;
/// In rough machine instructions: of one batch, and of all that a kernel gains.
constexpr unsigned maxBatchWork = 640;
constexpr unsigned maxAddedWork = 2400;
/// With 512 on each of 128 multiprocessors, other warps hide most of a load's time.
constexpr int64_t maxFewThreads = 65536;

/// What to do about a size that must be a multiple for accesses to be wide.
enum class Sizes : uint8_t {
  Ignore,
  Require, ///< of the launch
  Test, ///< in the kernel, for a variant that gains so much else that it must serve odd sizes too
};

/// How far a kind of variant goes.
struct Appetite {
  unsigned loadRegisters; ///< for the loads of a batch
  /// `ptxas` keeps loads apart to save registers, unless it is told how many it may use.
  unsigned kernelRegisters;
  Sizes sizes;
  bool onlyWidens;
  bool doubles = false; ///< a batch that is too long for `ptxas` to unroll
};
/// A block of 1,024 threads still fits.
constexpr Appetite wideAppetite{64, 64, Sizes::Require, false};
constexpr Appetite deepAppetite{96, 128, Sizes::Ignore, false};
constexpr Appetite mergedAppetite{32, 0, Sizes::Test, true};
/// A tile leaves room for few warps, so each must have all its loads on their way at once.
constexpr Appetite tiledAppetite{32, 128, Sizes::Test, true, true};

/// Leaves out integer sums and casts, most of which serve addresses and will be gone.
unsigned workOf(const Instruction& instruction) {
  constexpr unsigned division = 10, libraryCall = 25;
  if (const auto* call = dyn_cast<CallInst>(&instruction))
    return !isa<IntrinsicInst>(call)                   ? libraryCall
           : call->getIntrinsicID() == Intrinsic::sqrt ? division
                                                       : 1;
  if (instruction.isIntDivRem() || instruction.getOpcode() == Instruction::FDiv)
    return division;
  return !isa<PHINode, GetElementPtrInst, SExtInst, ZExtInst>(instruction) &&
         instruction.getOpcode() != Instruction::Add;
}

unsigned workOf(const Loop& loop) {
  unsigned work = 0;
  for (const BasicBlock* block : loop.blocks())
    for (const Instruction& instruction : *block)
      work += workOf(instruction);
  return work;
}

uint64_t loadedBytes(const Loop& loop) {
  uint64_t bytes = 0;
  for (const BasicBlock* block : loop.blocks())
    for (const Instruction& load : make_filter_range(*block, IsaPred<LoadInst>))
      bytes += load.getDataLayout().getTypeStoreSize(load.getType());
  return bytes;
}

bool leads(const Walk& walk, const Walk::Access& access) { return walk.canLead(access, maxBatch); }

/// Whether a batch has small accesses of this walk side by side.
bool hasNeighbours(const Walk& walk) {
  const std::optional<int64_t> step = walk.constantStep();
  if (!step)
    return false;
  const auto canJoin = [&](const Walk::Access& access) {
    return access.size < widestAccess &&
           (isa<StoreInst>(access.instruction) || leads(walk, access));
  };
  for (const Walk::Access& first : make_filter_range(walk.accesses, canJoin))
    for (const Walk::Access& second : make_filter_range(walk.accesses, canJoin))
      if (first.instruction->getOpcode() == second.instruction->getOpcode() &&
          is_contained({int64_t{0}, std::abs(*step)}, first.offset + first.size - second.offset))
        return true;
  return false;
}

/// What the loads of one iteration that lead take of a thread's registers.
int64_t leadingBytes(const Walk& walk, bool isWide) {
  int64_t bytes = 0;
  for (const Walk::Access& access : walk.accesses)
    if (leads(walk, access))
      bytes += isWide ? access.size : std::max<int64_t>(access.size, 4);
  const std::optional<int64_t> step = walk.constantStep();
  // Each row has an address of its own, which is kept for its store.
  if (!step && bytes != 0 && !all_of(walk.accesses, std::mem_fn(&Walk::Access::mayLead)))
    bytes += sizeof(uint64_t);
  // A sliding window loads each element once.
  return step && isWide ? std::min(bytes, std::abs(*step)) : bytes;
}

struct Gains {
  bool widensOwnRow = false; ///< one that the thread's neighbours do not share
  bool hidesLatency = false;
  /// It also walks along the same row of its own in each round of the loop around it.
  bool rereadsOwnRow = false;
};

struct Plan {
  Batching batching;
  Facts facts = {};
  unsigned work = 0;
  unsigned wideWalks = 0;
  Gains gains = {};
  /// Its batches have branches or stores, across which `ptxas` cannot move a load to save its
  /// register. Or a tile's loads take half of the registers by themselves.
  bool needsRoom = false;
};

/// Decides how the loops of a function would run in batches.
class Planner {
public:
  Planner(const Variant& variant, Appetite appetite, ModuleAnalysisManager& analyses)
      : variant(variant), code(*variant.code), appetite(appetite),
        odds(oddsFor(variant, appetite.sizes == Sizes::Require, analyses)),
        results(freshAnalysesOf(code, analyses)),
        evolution(results.getResult<ScalarEvolutionAnalysis>(code)),
        ownValues(from_range, callsIn(code, Intrinsic::nvvm_read_ptx_sreg_tid_x)) {
    for (size_t next = 0; next < ownValues.size(); ++next)
      ownValues.insert_range(ownValues[next]->users());
  }

  /// Calls `take` for each loop that would gain, until that returns true.
  bool findPlan(function_ref<bool(const WalkingLoop&, const Plan&)> take) {
    for (Loop* loop : results.getResult<LoopAnalysis>(code).getLoopsInPreorder())
      if (!(hasUnrollTransformation(loop) & TM_Disable) &&
          !getBooleanLoopAttribute(loop, "llvm.loop.unroll.runtime.disable") &&
          !getBooleanLoopAttribute(loop, "llvm.loop.unroll.full"))
        if (const std::optional<WalkingLoop> walking = findWalks(*loop, code, results))
          if (const std::optional<Plan> plan = planFor(*walking); plan && take(*walking, *plan))
            return true;
    return false;
  }

  ScalarEvolution& scalarEvolution() { return evolution; }

private:
  bool isOwn(const Walk& walk) const {
    return ownValues.contains(getLoadStorePointerOperand(walk.accesses.front().instruction));
  }

  /// Notes the most that the launch could vouch for, in batches of any multiple of `size`.
  void align(const Walk& walk, unsigned size, Plan& plan) const {
    Batching::Start& start = plan.batching.starts.emplace_back();
    if (!hasNeighbours(walk))
      return;
    const SCEV* const address = ignoreWrapping(walk.start, evolution);
    const Align most = commonAlignment(Align(widestAccess), *walk.constantStep() * size);
    const Align own = getLoadStoreAlignment(walk.accesses.front().instruction);
    const auto mayAsk = [&](const Argument& argument, unsigned bits) {
      return variant.requiresMultiple(argument, bits) ? Odds::Good : odds(argument, bits);
    };
    // Threads that differed on a test would run both loops, one after the other.
    const auto mayTest = [&](const Value& value) {
      return appetite.sizes != Sizes::Ignore && formulaOf(value, variant.leaves());
    };
    for (Align wanted = most; wanted > own; wanted = wanted.previous())
      if (const std::optional<AlignmentNeeds> needs = needsToAlign(
              variablePartOf(address, evolution), wanted, mayAsk, mayTest, evolution)) {
        start = {wanted, constantPartOf(address)};
        append_range(plan.facts, needs->facts);
        append_range(plan.batching.tests, needs->tests);
        ++plan.wideWalks;
        plan.gains.widensOwnRow |= isOwn(walk);
        return;
      }
  }

  Plan alignAll(const WalkingLoop& walking, unsigned size) const {
    Plan plan{{.sizes = {size}, .mayGrow = appetite.onlyWidens}};
    for (const Walk& walk : walking.walks)
      align(walk, size, plan);
    return plan;
  }

  /// The fewest iterations that fill the widest access of each walk that `plan` aligns.
  static unsigned periodOf(const WalkingLoop& walking, const Plan& plan) {
    uint64_t period = 1;
    for (const auto& [walk, start] : zip_equal(walking.walks, plan.batching.starts))
      period = std::max(
          period, start.alignment.value() /
                      commonAlignment(start.alignment, walk.constantStep().value_or(0)).value());
    return period;
  }

  /// Each batch steps all its addresses and waits for its first loads. Twice the length halves both
  /// costs, unless the registers that are then needed sooner make the kernel spill.
  bool shouldDouble(const WalkingLoop& walking, unsigned size) const {
    constexpr unsigned maxUnrolledWork = 128, spareRegisters = 28;
    const Loop& loop = *walking.loop;
    uint64_t bytes = loadedBytes(loop) * size + walking.walks.size() * sizeof(uint64_t);
    for (PHINode& carried : loop.getHeader()->phis())
      if (!evolution.isSCEVable(carried.getType()) || isa<SCEVUnknown>(evolution.getSCEV(&carried)))
        bytes += code.getDataLayout().getTypeStoreSize(carried.getType());
    return appetite.doubles && workOf(loop) * size > maxUnrolledWork &&
           bytes / 4 + spareRegisters <= appetite.kernelRegisters;
  }

  std::optional<Plan> planFor(const WalkingLoop& walking) const {
    const Loop& loop = *walking.loop;
    const unsigned work = workOf(loop);
    const unsigned known = evolution.getSmallConstantMaxTripCount(&loop);
    const unsigned iterations = known ? known : UINT_MAX;
    // LLVM unrolls such a loop wholly, and then its accesses are neighbours anyway.
    const std::optional<int> asked = getOptionalIntLoopAttribute(&loop, "llvm.loop.unroll.count");
    if (hasUnrollTransformation(&loop) == TM_ForcedByUser && !asked &&
        evolution.getSmallConstantTripCount(&loop))
      return std::nullopt;

    const Plan widest = alignAll(walking, maxBatch);
    int64_t bytes = 0, loads = 0;
    bool loadsOwn = false, rereads = false;
    for (const auto& [walk, start] : zip_equal(walking.walks, widest.batching.starts)) {
      const int64_t leading = leadingBytes(walk, start.alignment > 1);
      bytes += leading;
      loads += divideCeil(leading, 4);
      loadsOwn |= leading && isOwn(walk);
      rereads |= leading && isOwn(walk) && hasNeighbours(walk) && loop.getParentLoop() &&
                 evolution.isLoopInvariant(walk.start, loop.getParentLoop());
    }
    // Wide stores come last in a batch, so `ptxas` cannot reuse its loads' registers on the way.
    const bool stores = any_of(walking.walks, [](const Walk& walk) {
      return any_of(walk.accesses,
                    [](const Walk::Access& each) { return isa<StoreInst>(each.instruction); });
    });
    bytes *= stores && widest.wideWalks ? 2 : 1;
    const unsigned period = periodOf(walking, widest);
    const unsigned affordable = appetite.loadRegisters * 4 / std::max<int64_t>(bytes, 4);
    const unsigned wanted = !appetite.onlyWidens            ? std::max(affordable, period)
                            : shouldDouble(walking, period) ? 2 * period
                                                            : period;
    const unsigned size =
        asked ? *asked : bit_floor(std::min({wanted, maxBatchWork / work, iterations, maxBatch}));
    if (size < 2 || size > maxBatch)
      return std::nullopt;

    Plan plan = alignAll(walking, size);
    // What all threads of a warp load is mostly in the cache, and a little arithmetic hides that.
    constexpr unsigned workThatHidesALoad = 8;
    plan.gains.hidesLatency = size >= minDeepBatch && iterations >= minDeepIterations &&
                              (loadsOwn || work < workThatHidesALoad * loads);
    plan.gains.rereadsOwnRow = plan.gains.hidesLatency && rereads;
    if (!plan.wideWalks && (appetite.onlyWidens || !plan.gains.hidesLatency))
      return std::nullopt;
    if (const unsigned rest = std::max(period, 4U);
        !asked && rest < size && evolution.getSmallConstantTripMultiple(&loop) % size != 0)
      plan.batching.sizes.push_back(rest);
    plan.needsRoom = appetite.onlyWidens
                         ? loadedBytes(loop) * (asked ? size : std::min(size, period)) / 4 >
                               appetite.kernelRegisters / 2
                         : stores || loop.getNumBlocks() > 1 ||
                               any_of(*loop.getHeader(),
                                      [](const Instruction& each) { return workOf(each) > 1; });
    plan.work = work * sum_of(plan.batching.sizes);
    return plan;
  }

  const Variant& variant;
  Function& code;
  Appetite appetite;
  MultipleOdds odds;
  FunctionAnalysisManager& results;
  ScalarEvolution& evolution;
  /// Those that may differ between neighbouring threads.
  SetVector<Value*> ownValues;
};

/// The analyses are made afresh for each loop, which is simpler than keeping them up to date.
void batchLoops(Variant& variant, Appetite appetite, ModuleAnalysisManager& analyses) {
  // A variant that spills is never launched, and a longer kernel needs more for itself.
  constexpr unsigned maxShortKernel = 400;
  Function& code = *variant.code;
  bool needsRoom = !appetite.onlyWidens && code.getInstructionCount() > maxShortKernel;
  unsigned work = 0;
  for (;;) {
    Planner planner(variant, appetite, analyses);
    if (!planner.findPlan([&](const WalkingLoop& walking, const Plan& plan) {
          if (work + plan.work > maxAddedWork)
            return false;
          work += plan.work;
          needsRoom |= plan.needsRoom;
          for (const core::fact& fact : plan.facts)
            variant.require(fact);
          ++batched;
          widened += plan.wideWalks;
          runInBatches(walking, plan.batching, planner.scalarEvolution());
          return true;
        }))
      break;
    runPasses(code, "adce,simplifycfg,loop-simplify,lcssa", analyses);
  }
  if (work != 0) {
    runPasses(code, "early-cse<memssa>,kiln-infer-spaces,kiln-vectorize", analyses);
    if (appetite.kernelRegisters != 0)
      allowRegisters(code, needsRoom ? maxRegisters : appetite.kernelRegisters);
  }
  store(variant, analyses);
}

/// What any loop would gain.
Gains gainsOf(const Variant& variant, Appetite appetite, ModuleAnalysisManager& analyses) {
  Gains gains;
  Planner(variant, appetite, analyses).findPlan([&](const WalkingLoop&, const Plan& plan) {
    gains.widensOwnRow |= plan.gains.widensOwnRow;
    gains.hidesLatency |= plan.gains.hidesLatency;
    gains.rereadsOwnRow |= plan.gains.rereadsOwnRow;
    return false;
  });
  return gains;
}

/// Whether accesses that are neighbours already would be wider if sizes were multiples.
bool hasRowsOutsideLoops(const Variant& variant, ModuleAnalysisManager& analyses) {
  Function& code = *variant.code;
  const MultipleOdds addresses = oddsFor(variant, /*asksSizes=*/false, analyses);
  return any_of(wantedAlignment(code, oddsFor(variant, /*asksSizes=*/true, analyses), analyses),
                [&](const core::fact& fact) {
                  return addresses(*code.getArg(*fact.sole(core::quantity::leaf)),
                                   Log2_64(fact.operand)) == Odds::Poor;
                });
}

/// A launch with rows of blocks seldom has few threads, and no fact could say so.
bool usesOnlyX(Function& kernel) {
  return callsIn(kernel, Intrinsic::nvvm_read_ptx_sreg_ctaid_y).empty() &&
         callsIn(kernel, Intrinsic::nvvm_read_ptx_sreg_ctaid_z).empty();
}

void addVariantsOf(const Variant& contiguous, bool hasLoops, ModuleAnalysisManager& analyses) {
  const bool hasWide = (hasLoops && gainsOf(contiguous, wideAppetite, analyses).widensOwnRow) ||
                       hasRowsOutsideLoops(contiguous, analyses);
  if (hasWide) {
    Variant wide = copyAsVariant(contiguous, wideVariant);
    batchLoops(wide, wideAppetite, analyses);
  }
  if (!hasLoops || !usesOnlyX(*contiguous.code))
    return;
  const Gains gains = gainsOf(contiguous, deepAppetite, analyses);
  // If `wide` asks nothing of sizes, it serves the launches that `deep` would.
  if (!gains.hidesLatency || (hasWide && gains.widensOwnRow))
    return;
  Variant deep = copyAsVariant(contiguous, deepVariant);
  if (!gains.rereadsOwnRow)
    deep.require(core::fact_of(core::quantity::threads, 0, core::predicate::within, maxFewThreads));
  batchLoops(deep, deepAppetite, analyses);
}

} // namespace

void batchLongLoops(Module& module, ModuleAnalysisManager& analyses) {
  for (Function* kernel : kernelsOf(module)) {
    std::optional<Variant> variant = variantOf(*kernel, analyses);
    // A cooperative grid is only as large as the kernel's registers allow.
    if (!variant || !(variant->isMerged() || variant->is(contiguousVariant)) ||
        descriptionOf(*kernel, analyses).cooperative)
      continue;
    const bool hasLoops =
        !freshAnalysesOf(*kernel, analyses).getResult<LoopAnalysis>(*kernel).empty();
    if (hasLoops)
      runPasses(*kernel, "loop-simplify,lcssa", analyses);
    if (!variant->isMerged())
      addVariantsOf(*variant, hasLoops, analyses);
    else if (hasLoops)
      batchLoops(*variant,
                 variant->is(tiledVariant) && variant->description.any_block ? tiledAppetite
                                                                             : mergedAppetite,
                 analyses);
  }
}

} // namespace kiln
