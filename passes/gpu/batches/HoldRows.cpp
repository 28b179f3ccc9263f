// The variant `held`: a thread that goes over its part of a row several times keeps that part in
// registers. It loads each element once, and computes a costly function of it once.
//
//   for (j = t; j < n; j += step) sum += exp(x[j]);              ; before
//   for (j = t; j < n; j += step) y[j] = exp(x[j]) / sum;
//
//   for each group that fits: v[k] = x[t + k * step];            ; after, unrolled
//   for each group that fits: sum += e[k] = exp(v[k]);
//   for each group that fits: y[t + k * step] = e[k] / sum;
//
// The groups have 8, 4, 2, 1 and 1 iterations, so five branches serve any length up to 16. Each
// loop stays behind its groups, for the rest of a longer row. Only loads of memory that never
// changes are moved or shared, and only those that the thread would have made. All else keeps its
// order. Short rows waste the registers, so the variant runs only if it is measured to be faster.
#include "passes/gpu/batches/HoldRows.h"

#include "passes/analysis/Descriptions.h"
#include "passes/gpu/batches/Sweeps.h"
#include "passes/gpu/optimize/RunPasses.h"

#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

#define DEBUG_TYPE "kiln-hold-rows"
ALWAYS_ENABLED_STATISTIC(loads, "Loads whose value an earlier loop holds");
ALWAYS_ENABLED_STATISTIC(results, "Computations whose result an earlier loop holds");

namespace kiln {
namespace {

/// A quarter of the registers that a thread may have.
constexpr uint64_t maxHeldBytes = 256;
constexpr uint64_t maxIterations = 16;
/// Of all copies together.
constexpr uint64_t maxInstructions = 3200;

uint64_t bytesOf(const auto& values) {
  uint64_t bytes = 0;
  for (const Instruction* each : values)
    bytes += alignTo(each->getDataLayout().getTypeStoreSize(each->getType()), 4);
  return bytes;
}

/// How many iterations of each sweep there is room for.
unsigned iterationsToHold(const Sweeps& sweeps) {
  SmallPtrSet<const Instruction*, 8> held;
  uint64_t bytes = 1, instructions = 0;
  for (const Sweep& sweep : reverse(sweeps)) {
    for (const Instruction* each : sweep.lent)
      held.erase(each);
    held.insert_range(make_second_range(sweep.repeated));
    bytes = std::max(bytes, bytesOf(held));
    instructions += sweep.body->size();
  }
  return bit_floor(std::min({maxHeldBytes / bytes, maxInstructions / instructions, maxIterations}));
}

/// For an element that a short row lacks, and that nothing uses. If it were a constant, each
/// approximation of an element would pay for the workaround `folded-approximations`.
Value* filler(IRBuilder<>& builder, Type& type) {
  const uint64_t bits = type.getPrimitiveSizeInBits();
  if (bits == 0 || bits % 32 != 0)
    return PoisonValue::get(&type);
  Value* const word = builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_tid_x, {});
  return builder.CreateBitCast(builder.CreateVectorSplat(bits / 32, word), &type);
}

/// Iterations that all run, or of which none does.
struct Group {
  /// Positions among the held iterations.
  iota_range<unsigned> places;
  Value* runs;
  Value* firstIndex;
};

/// Values live in stack slots while the code is built.
class Holder {
public:
  Holder(Function& code, unsigned iterations)
      : code(code), builder(code.getContext()), iterations(iterations) {}

  void unroll(const Sweep& sweep) {
    Value* const entered = placeGroups(sweep);
    // Groups in the preheader split it, and its last part keeps the branch.
    Instruction* const entry = sweep.preheader->getTerminator();
    SmallVector<PHINode*> phis(make_pointer_range(sweep.exit->phis()));
    for (PHINode& phi : sweep.body->phis()) {
      builder.CreateStore(phi.getIncomingValueForBlock(sweep.preheader), slotOf(phi, latest));
      phis.push_back(&phi);
    }

    Value* const startsInside =
        builder.CreateICmp(sweep.stride.below, sweep.start(), sweep.stride.bound);
    const auto [groups, indexAfter] =
        chooseGroups(sweep, builder.CreateLogicalAnd(entered, startsInside));
    // A later sweep has no registers to spare.
    const bool leads = sweep.repeated.empty();
    if (leads)
      emitGroups(sweep, groups, [&](unsigned place) {
        for (Instruction* early : sweep.earlyLoads)
          builder.CreateStore(copyOf(early, sweep), slotOf(*early, place));
      });
    emitGroups(sweep, groups, [&](unsigned place) { emitIteration(sweep, place, phis, leads); });

    builder.SetInsertPoint(entry);
    for (PHINode* phi : phis) {
      Value* const value = phi == sweep.stride.index ? indexAfter : load(slotOf(*phi, latest));
      if (phi->getParent() == sweep.body)
        phi->setIncomingValueForBlock(entry->getParent(), value);
      else
        phi->addIncoming(value, entry->getParent());
    }
    // The loop's first iteration runs even past the bound.
    Value* const goesOn = builder.CreateICmp(sweep.stride.below, indexAfter, sweep.stride.bound);
    builder.CreateCondBr(builder.CreateOr(goesOn, builder.CreateNot(startsInside)), sweep.body,
                         sweep.exit);
    entry->eraseFromParent();
  }

  void finish() {
    DominatorTree dominators(code);
    PromoteMemToReg(allSlots, dominators);
  }

private:
  /// Instead of a place: the slot has the value that the latest iteration left.
  static constexpr unsigned latest = maxIterations;

  AllocaInst* slotOf(const Value& value, unsigned place) {
    AllocaInst*& slot = slots[{&value, place}];
    if (slot)
      return slot;
    IRBuilder<> entry(&code.front(), code.front().begin());
    slot = allSlots.emplace_back(entry.CreateAlloca(value.getType()));
    if (isa<LoadInst>(value))
      entry.CreateStore(filler(entry, *value.getType()), slot);
    return slot;
  }

  Value* load(AllocaInst* slot) { return builder.CreateLoad(slot->getAllocatedType(), slot); }

  Value* advance(const Sweep& sweep, Value* index, unsigned steps) {
    Value* const step = sweep.stride.step;
    return builder.CreateAdd(index,
                             builder.CreateMul(step, ConstantInt::get(step->getType(), steps)));
  }

  /// Puts the builder before the loop's guard if it can, where what the groups hold needs no
  /// further phis. Gives the condition on which a thread goes from there into the loop.
  Value* placeGroups(const Sweep& sweep) {
    BranchInst* const guard = sweep.guard;
    const bool rises = guard && all_of(drop_end(*sweep.preheader), [](const Instruction& each) {
                         return isSafeToSpeculativelyExecute(&each) && !each.mayReadFromMemory();
                       });
    if (rises)
      hoistAllInstructionsInto(guard->getParent(), guard, sweep.preheader);
    builder.SetInsertPoint(rises ? guard : sweep.preheader->getTerminator());
    builder.SetCurrentDebugLocation(sweep.body->getTerminator()->getDebugLoc());
    if (!rises)
      return builder.getTrue();
    return guard->getSuccessor(0) == sweep.preheader ? guard->getCondition()
                                                     : builder.CreateNot(guard->getCondition());
  }

  /// With the index that follows them. All sweeps of a row choose alike, since they have the same
  /// start, step and bound. No group runs unless `starts`, or if the step is negative or huge.
  std::pair<SmallVector<Group>, Value*> chooseGroups(const Sweep& sweep, Value* starts) {
    Value* index = sweep.start();
    Value* const step = sweep.stride.step;
    Value* const zero = Constant::getNullValue(step->getType());
    const APInt most = APInt::getSignedMaxValue(step->getType()->getIntegerBitWidth());
    Value* const isModest = builder.CreateICmpULE(step, builder.getInt(most.udiv(iterations)));
    Value* room = builder.CreateSelect(builder.CreateLogicalAnd(starts, isModest),
                                       builder.CreateSub(sweep.stride.bound, index), zero);
    SmallVector<Group> groups;
    for (unsigned first = 0, size = 0; first < iterations; first += size) {
      size = divideCeil(iterations - first, 2);
      // The step may be poison where the thread does not start.
      Value* const runs = builder.CreateLogicalAnd(
          starts, builder.CreateICmpUGT(room, advance(sweep, zero, size - 1)));
      groups.push_back({seq(first, first + size), runs, index});
      Value* const length = builder.CreateSelect(runs, advance(sweep, zero, size), zero);
      index = builder.CreateAdd(index, length);
      room = builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, room, length);
    }
    return {groups, index};
  }

  void emitGroups(const Sweep& sweep, ArrayRef<Group> groups, function_ref<void(unsigned)> emit) {
    for (const Group& group : groups) {
      const BasicBlock::iterator after = builder.GetInsertPoint();
      builder.SetInsertPoint(SplitBlockAndInsertIfThen(group.runs, after, /*Unreachable=*/false));
      for (const auto [steps, place] : enumerate(group.places)) {
        copies.clear();
        copies[sweep.stride.index] = advance(sweep, group.firstIndex, steps);
        emit(place);
      }
      builder.SetInsertPoint(after);
    }
  }

  /// Copies the instruction, and those of its operands that have no copy yet.
  Value* copyOf(Value* value, const Sweep& sweep) {
    auto* const original = dyn_cast<Instruction>(value);
    if (!original || original->getParent() != sweep.body)
      return value;
    if (Value* known = copies.lookup(value))
      return known;
    Instruction* const copy = original->clone();
    for (Use& operand : copy->operands())
      operand = copyOf(operand, sweep);
    copy->insertInto(builder.GetInsertBlock(), builder.GetInsertPoint());
    return copies[value] = copy;
  }

  void emitIteration(const Sweep& sweep, unsigned place, ArrayRef<PHINode*> phis, bool leads) {
    for (Instruction& each : drop_end(*sweep.body)) {
      if (&each == sweep.stride.index)
        continue;
      if (isa<PHINode>(each))
        copies[&each] = load(slotOf(each, latest));
      else if (const Instruction* lent = sweep.repeated.lookup(&each))
        copies[&each] = load(slotOf(*lent, place));
      else if (leads && sweep.earlyLoads.contains(&each))
        copies[&each] = load(slotOf(each, place));
      else if (Value* copy = copyOf(&each, sweep); sweep.lent.contains(&each))
        builder.CreateStore(copy, slotOf(each, place));
    }
    for (PHINode* phi : phis)
      builder.CreateStore(copyOf(phi->getIncomingValueForBlock(sweep.body), sweep),
                          slotOf(*phi, latest));
  }

  Function& code;
  IRBuilder<> builder;
  const unsigned iterations;
  SmallVector<AllocaInst*> allSlots;
  DenseMap<std::pair<const Value*, unsigned>, AllocaInst*> slots;
  /// Of the iteration that is being emitted.
  DenseMap<const Value*, Value*> copies;
};

/// The first row that there is room for.
std::optional<Sweeps> findRow(Function& code, ModuleAnalysisManager& analyses) {
  constexpr unsigned minIterations = 2;
  runPasses(code, "loop-mssa(licm),instsimplify,loop-simplify,lcssa", analyses);
  const DominatorTree dominators(code);
  const LoopInfo loops(dominators);
  for (const Sweeps& sweeps : findSweeps(loops, dominators))
    if (iterationsToHold(sweeps) >= minIterations)
      return sweeps;
  return std::nullopt;
}

} // namespace

void addHeldVariant(const Variant& merged, ModuleAnalysisManager& analyses) {
  // A cooperative grid is only as large as the kernel's registers allow.
  if (descriptionOf(*merged.code, analyses).cooperative || !mayHaveSweeps(*merged.code))
    return;
  Variant variant = copyAsVariant(merged, heldVariant);
  Function& code = *variant.code;
  const std::optional<Sweeps> sweeps = findRow(code, analyses);
  if (!sweeps)
    return eraseFunction(code, analyses);
  variant.description = merged.description;
  variant.description.name = heldVariant.name;
  variant.description.rank = heldVariant.rank;
  variant.description.on_trial = true;
  code.setName(code.getName() + "_" + Twine(merged.description.merged_threads));

  Holder holder(code, iterationsToHold(*sweeps));
  for (const Sweep& sweep : *sweeps) {
    for (const Instruction* each : make_first_range(sweep.repeated))
      ++(isa<LoadInst>(each) ? loads : results);
    holder.unroll(sweep);
  }
  holder.finish();
  runPasses(code, "adce", analyses);
  store(variant, analyses);
}

} // namespace kiln
