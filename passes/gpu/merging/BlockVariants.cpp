// Merged threads leave small blocks, and a multiprocessor then holds many of them. That has two
// costs, each with a variant against it.
//
// `packed`: a GPU starts only so many blocks in a given time. If the merged block fits in a warp,
// its barriers need only that warp's lanes. So several blocks can share a real one without ever
// meeting, each with its own copy of the shared memory.
//
//   bar.sync 0                                 ; before
//   bar.warp.sync %lanes_of_this_block         ; after
//
// `cached`: a block that goes over its row several times finds it in the cache only if few blocks
// run at once. This is the same code, which the launch gives the largest cache and so the fewest
// blocks. `kiln-unroll-strides` makes up for those with more loads in each thread.
#include "passes/gpu/merging/BlockVariants.h"

#include "passes/analysis/Descriptions.h"
#include "passes/gpu/merging/Layouts.h"
#include "passes/gpu/merging/MergeObstacles.h"
#include "passes/gpu/merging/Traffic.h"

#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

#define DEBUG_TYPE "kiln-block-variants"
ALWAYS_ENABLED_STATISTIC(packed, "Variants that pack blocks with shared memory or barriers");
ALWAYS_ENABLED_STATISTIC(cached, "Variants that keep a block's row in the cache");

namespace kiln {
namespace {

constexpr unsigned blocksInOne = 8;
/// With this much, a block of 256 threads has a word for each, and that is too large to pack.
constexpr uint64_t maxSharedBytes = 1024;

bool hasLittleSharedMemory(const Function& code) {
  uint64_t bytes = 0;
  for (const GlobalVariable* shared : sharedVariablesOf(code)) {
    if (shared->isDeclaration())
      return false;
    bytes += code.getDataLayout().getTypeAllocSize(shared->getValueType());
  }
  return bytes < maxSharedBytes;
}

bool canPack(const Function& code) {
  return !usesWarp(code) && none_of(instructions(code), [](const Instruction& each) {
    return isBlockBarrier(each) && !each.use_empty();
  });
}

/// Whether one loop after another loads the threads' own elements of one array.
bool rereads(Function& code) {
  const LoopInfo loops{DominatorTree(code)};
  DenseMap<const Value*, const Loop*> readers;
  return any_of(Traffic(code).accesses, [&](const Traffic::Access& access) {
    const auto* load = dyn_cast<LoadInst>(access.instruction);
    if (!load || access.count <= 1 || access.step <= 0)
      return false;
    const Loop* const loop = loops.getLoopFor(load->getParent());
    const Value* const array = getUnderlyingObject(load->getPointerOperand());
    return readers.try_emplace(array, loop).first->second != loop;
  });
}

Variant copyOf(const Variant& merged, VariantKind kind, const core::hidden_argument_list& hidden) {
  Variant copy = copyAsVariant(merged, kind, hidden);
  copy.description.merged_threads = merged.description.merged_threads;
  copy.description.keeps_blocks = true;
  copy.description.on_trial = merged.description.on_trial;
  copy.description.needs_waves = merged.description.needs_waves;
  copy.code->setName(copy.code->getName() + "_" + Twine(merged.description.merged_threads));
  return copy;
}

} // namespace

void addBlockVariants(const Variant& merged, ModuleAnalysisManager& analyses) {
  const core::kernel& description = descriptionOf(*merged.code, analyses);
  if (!merged.description.keeps_blocks || description.cooperative ||
      !hasLittleSharedMemory(*merged.code))
    return;
  const core::hidden_argument_list width = {core::hidden_argument::grid_width};
  if (canPack(*merged.code) && core::has_room_for(description, width)) {
    Variant variant = copyOf(merged, packedVariant, width);
    variant.description.packed_blocks = blocksInOne;
    packBlocksInWarps(variant);
    store(variant, analyses);
    ++packed;
  }
  if (rereads(*merged.code)) {
    constexpr unsigned registers = 128;
    Variant variant = copyOf(merged, cachedVariant, {});
    variant.description.prefers_cache = variant.description.on_trial = true;
    allowRegisters(*variant.code, registers);
    store(variant, analyses);
    ++cached;
  }
}

} // namespace kiln
