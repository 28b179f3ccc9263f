// Threads that have nothing to do with each other may run in any order, and in any groups. So the
// groups can be chosen for the GPU's sake:
//
// - One thread does the work of several rows, and loads once what those have in common. With
//   neighbours along x as well, that is register tiling, and the variant is `tiled`.
// - If there are no rows, it does the work of several warps, so that more loads are in flight.
//   Unlike `merged`, neither of these needs anything to be aligned. The variant is `regrouped`.
// - If neighbours along y access neighbouring elements, and those along x do not, the axes swap.
// - The launch chooses the blocks, so small ones are packed and few large ones are split.
//
//   c[row][i] += a[row][k] * b[k][i]           // before: 2 loads for each product
//   c[row + r][i + s] += a[row + r][k] * …     // after, for r < 8 and s < 4: 9 loads for 32
//
// A kernel with shared memory or barriers keeps its blocks, and is tiled within them.
#include "passes/gpu/merging/Regroup.h"

#include "passes/analysis/Descriptions.h"
#include "passes/gpu/merging/Layouts.h"
#include "passes/gpu/merging/MergeStrands.h"
#include "passes/gpu/merging/MergedWarp.h"
#include "passes/gpu/optimize/RunPasses.h"
#include "passes/gpu/variants/Alignment.h"
#include "passes/gpu/variants/Indices.h"
#include "passes/gpu/variants/ShapeUse.h"
#include "passes/ir/Diagnostic.h"

#include "llvm/ADT/Statistic.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;

#define DEBUG_TYPE "kiln-regroup"
ALWAYS_ENABLED_STATISTIC(swapped, "Variants that swap x and y");
ALWAYS_ENABLED_STATISTIC(withRows, "Variants that merge rows");
ALWAYS_ENABLED_STATISTIC(interleaved, "Variants that merge warps");

namespace kiln {
namespace {

constexpr unsigned usualStrands = 4;
constexpr unsigned maxRows = 8;
/// A longer kernel hides the latency of its loads by itself.
constexpr size_t maxLightSize = 150;
/// The share of its accesses that rows must have in common to pay in any kernel, and the share to
/// pay for a second copy of it.
constexpr double minReuse = 0.15;
constexpr double minReuseForTiles = 0.25;
/// A thread with fewer accesses waits for memory, whatever the cache gives it twice.
constexpr double minAccessesForTiles = 12;

bool reads(Function& code, Intrinsic::ID which) { return !callsIn(code, which).empty(); }

/// The most registers that a loop carries from one iteration to the next for each strand.
unsigned carriedRegisters(Function& code) {
  SmallVector<Instruction*> indices = callsIn(code, xAxis.thread);
  append_range(indices, callsIn(code, yAxis.thread));
  append_range(indices, callsIn(code, yAxis.block));
  const StrandAnalysis analysis(code, indices, 2, StrandAnalysis::Estimate);
  const LoopInfo loops(analysis.dominators());
  unsigned most = 0;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    unsigned registers = 0;
    for (const PHINode& phi : loop->getHeader()->phis())
      if (analysis.shapeOf(&phi).kind == Shape::Varying)
        registers += divideCeil(code.getDataLayout().getTypeSizeInBits(phi.getType()), 32);
    most = std::max(most, registers);
  }
  return most;
}

/// Such as "_4x8_swapped". Builds for other architectures that differ must not share a name.
std::string suffixOf(const core::variant& made) {
  return (made.keeps_blocks ? "_in_block_" : "_") + utostr(made.merged_threads) + "x" +
         utostr(made.merged_rows) + (made.swaps_axes ? "_swapped" : "");
}

/// Whether it needs more than its arrays' first elements to be aligned.
bool reliesOnSizes(const Variant& merged) {
  return any_of(merged.description.facts, [&](const core::fact& fact) {
    return isAboutAlignment(fact) &&
           !merged.code->getArg(fact.terms.front().index)->getType()->isPointerTy();
  });
}

class Regrouper {
public:
  Regrouper(Function& kernel, const Variant& contiguous, ModuleAnalysisManager& analyses)
      : kernel(kernel), contiguous(contiguous), start(*contiguous.code), analyses(analyses),
        keepsBlocks(usesBlock(start)), size(sizeOf(start)), columns(start, xAxis),
        rows(start, yAxis) {
    constexpr int64_t typicalStep = 4;
    hasRows = reads(start, yAxis.thread) || (!keepsBlocks && reads(start, yAxis.block));
    swaps = !keepsBlocks && reads(start, xAxis.thread) && reads(start, yAxis.thread) &&
            2 * rows.lines(typicalStep) < columns.lines(typicalStep);
    if (swaps)
      std::swap(rows, columns);
    runsAlongColumns = anyAccess([](const Traffic::Access& alongX, const Traffic::Access& alongY) {
      return alongX.step >= Traffic::lineBytes && alongY.step && *alongY.step <= 8;
    });
  }

  void run(const std::optional<Variant>& merged) {
    if (!hasRows) {
      if (!keepsBlocks && isLight() && !columns.sparseStore() &&
          (!merged || merged->description.on_trial || reliesOnSizes(*merged)))
        addInterleaved();
      return;
    }
    std::optional<double> reuse;
    if (!keepsBlocks) {
      reuse = addRows();
      if (!reuse && swaps)
        keep(copy(regroupedVariant, 1, 1));
    }
    const bool mayReuse = keepsBlocks ? sharesLoadsInLoop() : reuse >= minReuseForTiles;
    if ((mayReuse && columns.allInstructions() >= minAccessesForTiles) ||
        (reuse && (swaps || transposes())))
      addTiled();
  }

private:
  /// Whether the kernel mostly waits for its loads.
  bool isLight() const {
    return size <= maxLightSize && LoopInfo(DominatorTree(start)).empty() &&
           any_of(columns.accesses, [](const Traffic::Access& each) { return each.step != 0; });
  }

  /// Whether `test` holds for how some access moves along x and along y.
  bool anyAccess(function_ref<bool(const Traffic::Access&, const Traffic::Access&)> test) const {
    const auto holds = [&](const auto& pair) { return std::apply(test, pair); };
    return any_of(zip_equal(columns.accesses, rows.accesses), holds) ||
           any_of(zip_equal(columns.sharedAccesses, rows.sharedAccesses), holds);
  }

  bool sharesLoadsInLoop() const {
    return anyAccess([](const Traffic::Access& alongX, const Traffic::Access& alongY) {
      return isa<LoadInst>(alongX.instruction) && alongX.count > 1 && alongX.step != 0 &&
             alongY.step == 0;
    });
  }

  /// Whether only merged rows can make some access a wide one.
  bool transposes() const {
    return anyAccess([](const Traffic::Access& alongX, const Traffic::Access& alongY) {
      return alongX.step >= Traffic::lineBytes && alongY.step > 0 && alongY.step <= 8;
    });
  }

  /// Rows cost registers, which cost warps. Only loads that they share in a loop make up for many.
  unsigned chooseRows(unsigned strandsAlongX) const {
    constexpr unsigned registersToSpare = 64;
    unsigned count = keepsBlocks ? rowsInBlock() : sharesLoadsInLoop() ? maxRows : usualStrands;
    const unsigned registers = carriedRegisters(start) * strandsAlongX;
    while (count > 1 && (registers * count > registersToSpare / (count == maxRows ? 2 : 1) ||
                         size * strandsAlongX * count > maxMergedSize))
      count /= 2;
    return count;
  }

  /// A block that is kept must still have a warp. Its size is a guess: a tile has an element or two
  /// for each thread.
  unsigned rowsInBlock() const {
    constexpr unsigned bytesOfThread = 8;
    const core::kernel& description = descriptionOf(kernel, analyses);
    const uint64_t threads = description.max_threads
                                 ? description.max_threads
                                 : description.static_shared_bytes / bytesOfThread;
    return threads >= warpSize * usualStrands * usualStrands ? usualStrands : 2;
  }

  Variant copy(VariantKind kind, unsigned strandsAlongX, unsigned rowCount,
               bool interleaves = false) {
    // Warps of different blocks would each need a division to find theirs.
    const bool anyBlock = !keepsBlocks && (!interleaves || usesOnlyGlobalShape(start));
    Variant variant = copyAsVariant(
        contiguous, kind, anyBlock ? argumentsForAnyBlock() : core::hidden_argument_list());
    variant.description.merged_threads = strandsAlongX;
    variant.description.merged_rows = rowCount;
    variant.description.interleaves = interleaves;
    variant.description.keeps_blocks = !anyBlock;
    variant.description.swaps_axes = swaps;
    variant.description.narrow_warps = anyBlock && hasRows && runsAlongColumns;
    variant.description.on_trial = columns.isBoundByArithmetic();
    if (anyBlock)
      runInAnyBlock(variant, analyses);
    return variant;
  }

  void keep(const Variant& variant) {
    variant.code->setName(variant.code->getName() + suffixOf(variant.description));
    store(variant, analyses);
    swapped += variant.description.swaps_axes;
    withRows += variant.description.merged_rows > 1;
    interleaved += variant.description.interleaves;
  }

  void drop(const Variant& variant, const std::optional<Obstacle>& obstacle, StringRef what) {
    if (obstacle)
      remarkMissed(*obstacle->where, "Merge", what + ", because " + obstacle->reason);
    eraseFunction(*variant.code, analyses);
  }

  std::optional<Obstacle> mergeRows(const Variant& variant) {
    const unsigned count = variant.description.merged_rows;
    return mergeStrands(*variant.code, shortenBlocks(*variant.code, yAxis, count), count, analyses);
  }

  /// The share of their accesses that the merged rows no longer make.
  double reuseIn(const Variant& variant) const {
    return 1 - Traffic(*variant.code).allInstructions() /
                   (variant.description.merged_rows * columns.allInstructions());
  }

  void addInterleaved() {
    const Variant variant = copy(regroupedVariant, usualStrands, 1, /*interleaves=*/true);
    Function& code = *variant.code;
    if (mergeStrands(code, interleaveWarps(code, usualStrands), usualStrands, analyses))
      return eraseFunction(code, analyses); // `merged` has said why
    keep(variant);
  }

  /// Returns the reuse, if it made the variant.
  std::optional<double> addRows() {
    const unsigned count = chooseRows(1);
    if (count == 1 || columns.accesses.empty())
      return std::nullopt;
    const Variant variant = copy(regroupedVariant, 1, count);
    const std::optional<Obstacle> obstacle = mergeRows(variant);
    if (const double reuse = obstacle ? 0 : reuseIn(variant);
        !obstacle && (reuse >= minReuse || isLight())) {
      keep(variant);
      return reuse;
    }
    drop(variant, obstacle, "rows are not merged");
    return std::nullopt;
  }

  void addTiled() {
    const unsigned wide = strandsForWideAccesses(columns, usualStrands);
    const unsigned count = chooseRows(wide);
    if (wide == 0 || count == 1)
      return;
    Variant variant = copy(tiledVariant, wide, count);
    std::optional<Obstacle> obstacle = mergeRows(variant);
    if (!obstacle && keepsBlocks && reuseIn(variant) < minReuse)
      return drop(variant, obstacle, "");
    if (!obstacle) {
      const Traffic alone(*variant.code);
      obstacle =
          joinNeighbours(variant, shortenBlocks(*variant.code, xAxis, wide), alone, analyses);
    }
    if (obstacle)
      return drop(variant, obstacle, "threads are not tiled");
    keep(variant);
  }

  Function& kernel;
  const Variant& contiguous;
  Function& start;
  ModuleAnalysisManager& analyses;
  const bool keepsBlocks;
  const size_t size;
  Traffic columns; ///< along the real x axis
  Traffic rows;
  bool hasRows = false;
  bool swaps = false;
  bool runsAlongColumns = false; ///< some access touches fewer lines if a warp spans rows
};

} // namespace

void addRegroupedVariants(Function& kernel, const Variant& contiguous,
                          const std::optional<Variant>& merged, ModuleAnalysisManager& analyses) {
  const core::kernel& description = descriptionOf(kernel, analyses);
  Function& start = *contiguous.code;
  if (description.cooperative || !core::has_room_for(description, argumentsForAnyBlock()) ||
      usesWarp(start) || findForbiddenOperation(start))
    return;
  Regrouper(kernel, contiguous, analyses).run(merged);
}

} // namespace kiln
