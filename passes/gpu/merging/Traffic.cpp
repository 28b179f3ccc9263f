#include "passes/gpu/merging/Traffic.h"

#include "passes/analysis/MemorySpaces.h"
#include "passes/gpu/merging/Lockstep.h"
#include "passes/gpu/merging/MergedWarp.h"
#include "passes/gpu/variants/Indices.h"
#include "passes/ir/Target.h"

#include "llvm/Analysis/MemoryLocation.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace kiln {
namespace {

/// A loop with a bound in the source is short beside one that runs over the data.
double assumedIterations(const Loop& loop) {
  using namespace PatternMatch;
  if (isFallbackLoop(loop))
    return 0;
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  const bool isBounded = any_of(exiting, [](const BasicBlock* block) {
    return match(block->getTerminator()->getOperand(0), m_ICmp(m_Value(), m_ConstantInt()));
  });
  return isBounded ? 8 : 64;
}

bool isSlow(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call ? !isa<IntrinsicInst>(call) || call->getIntrinsicID() == Intrinsic::sqrt
              : instruction.getOpcode() == Instruction::FDiv;
}

double countOf(ArrayRef<Traffic::Access> accesses) {
  return sum_of(map_range(accesses, [](const Traffic::Access& each) { return each.count; }), 0.0);
}

double bankCyclesOf(const Traffic::Access& access, int64_t unknownStep) {
  constexpr unsigned banks = 32, wordBytes = 4;
  const int64_t bytes = std::min<int64_t>(access.bytes, 16);
  const int64_t step = access.step.value_or(std::max(unknownStep, bytes));
  std::array<unsigned, banks> words = {};
  int64_t next = 0; // threads that want the same word share it
  for (const int64_t lane : seq<int64_t>(warpSize))
    for (next = std::max(next, lane * step / wordBytes); next * wordBytes < lane * step + bytes;
         ++next)
      ++words[next % banks];
  return access.count * *max_element(words);
}

} // namespace

Traffic::Traffic(Function& kernel, const Axis& axis) {
  SmallVector<Instruction*> seeds = callsIn(kernel, axis.thread);
  // A kernel that takes its row from the block alone has blocks of one row.
  if (seeds.empty() && axis.number == yAxis.number)
    seeds = callsIn(kernel, axis.block);
  // Two strands are enough to find steps, and do not let a division hide one.
  const StrandAnalysis analysis(kernel, seeds, 2, StrandAnalysis::Estimate);
  const LoopInfo loops(analysis.dominators());
  SetVector<const Value*> loaded;
  for (const Instruction& load : make_filter_range(llvm::instructions(kernel), IsaPred<LoadInst>))
    if (analysis.shapeOf(&load).kind != Shape::Uniform)
      loaded.insert(&load);
  for (size_t next = 0; next < loaded.size(); ++next)
    loaded.insert_range(loaded[next]->users());
  for (const BasicBlock& block : kernel) {
    double count = 1;
    for (const Loop* loop = loops.getLoopFor(&block); loop; loop = loop->getParentLoop())
      count *= assumedIterations(*loop);
    for (const Instruction& instruction : block) {
      if (count > 1 && isSlow(instruction))
        slowOperationsInLoops += count;
      const std::optional<MemoryLocation> location = MemoryLocation::getOrNone(&instruction);
      const bool isShared = location && spaceOf(*location->Ptr) == Space::Shared;
      if (count == 0 || !(isShared || globalAddressOf(instruction)))
        continue;
      const Shape shape = analysis.shapeOf(location->Ptr);
      (isShared ? sharedAccesses : accesses)
          .push_back(
              {&instruction, static_cast<int64_t>(location->Size.getValue().getFixedValue()),
               shape.kind == Shape::Varying ? std::nullopt : std::optional(std::abs(shape.step)),
               loaded.contains(location->Ptr), count});
    }
  }
}

double Traffic::instructions() const { return countOf(accesses); }

double Traffic::allInstructions() const { return countOf(accesses) + countOf(sharedAccesses); }

const Instruction* Traffic::walkAlongOwnRow() const {
  const Access* found = find_if(accesses, [](const Access& each) {
    return isa<LoadInst>(each.instruction) && each.step >= lineBytes && each.count > 1;
  });
  return found == accesses.end() ? nullptr : found->instruction;
}

const Instruction* Traffic::sparseStore() const {
  const Access* found = find_if(accesses, [](const Access& each) {
    return isa<StoreInst>(each.instruction) && each.step > widestAccess && each.step < lineBytes;
  });
  return found == accesses.end() ? nullptr : found->instruction;
}

bool Traffic::isBoundByArithmetic() const {
  constexpr double operationsForAnAccess = 16;
  double own = 0;
  for (const Access& access : concat<const Access>(accesses, sharedAccesses))
    own += access.step == 0 ? 0 : access.count;
  return slowOperationsInLoops > operationsForAnAccess * own;
}

double Traffic::bankCycles(int64_t unknownStep) const {
  return sum_of(map_range(sharedAccesses,
                          [&](const Access& each) { return bankCyclesOf(each, unknownStep); }),
                0.0);
}

const Instruction& Traffic::worstInBanks(int64_t unknownStep) const {
  return *max_element(sharedAccesses, [&](const Access& a, const Access& b) {
            return bankCyclesOf(a, unknownStep) < bankCyclesOf(b, unknownStep);
          })->instruction;
}

double Traffic::lines(int64_t unknownStep, int64_t stepOfGathers) const {
  return sum_of(
      map_range(accesses,
                [&](const Access& access) {
                  const int64_t span =
                      access.step.value_or(access.isGather ? stepOfGathers : unknownStep) *
                      warpSize;
                  return access.count * std::clamp<int64_t>(span / lineBytes, 1, warpSize);
                }),
      0.0);
}

} // namespace kiln
