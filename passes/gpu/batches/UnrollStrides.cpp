// A GPU's thread stalls at the first use of a load, so a loop that loads once an iteration leaves
// memory idle. LLVM will not unroll a loop whose step is the size of the grid or of the block,
// because its trip count takes a division. This one needs no count:
//
//   do { body(i); i += step; } while (i < n);                           ; before
//
//   while (i < n - 3 * step) { 4 times: body(i); i += step; }           ; after
//   while (i < n) { body(i); i += step; }
//
// A body that loads little is copied eight times. Only loads change their order; LeadingLoads.cpp
// says when. Only short loops of one block are handled. The variant `cached` has few threads, so it
// gets more copies, and of longer loops too.
#include "passes/Passes.h"
#include "passes/analysis/Descriptions.h"
#include "passes/analysis/MemorySpaces.h"
#include "passes/gpu/batches/LeadingLoads.h"
#include "passes/gpu/batches/Strides.h"
#include "passes/gpu/optimize/RunPasses.h"
#include "passes/gpu/variants/Variant.h"
#include "passes/ir/Kernels.h"

#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

#define DEBUG_TYPE "kiln-unroll-strides"
ALWAYS_ENABLED_STATISTIC(unrolled, "Grid-stride loops that were unrolled");
ALWAYS_ENABLED_STATISTIC(led, "Those among them whose loads were moved above stores");

namespace kiln {
namespace {

/// A longer body has enough work of its own to hide a load behind.
constexpr size_t maxInstructions = 40;
constexpr unsigned usualCopies = 4;
/// For the variant `cached`: of all copies together.
constexpr size_t maxDeepInstructions = 640;
constexpr size_t maxDeepCopies = 16;
/// The 32 that `ptxas` aims at, and 16 for loads that lead.
constexpr unsigned cooperativeRegisters = 48;

struct Plan : Stride {
  unsigned copies;
  bool loadsLead = false;
};

/// How many of the user's threads are left.
enum class Threads : uint8_t { All, Merged, Few };

/// A card needs about 32 bytes on their way for each of the user's threads, if it is to keep memory
/// busy.
unsigned copiesFor(const BasicBlock& body, Threads threads) {
  if (threads == Threads::Few)
    return bit_floor(std::min(maxDeepInstructions / body.size(), maxDeepCopies));
  uint64_t bytes = 0;
  for (const Instruction& load : make_filter_range(body, isDistantLoad))
    bytes += body.getDataLayout().getTypeStoreSize(load.getType());
  return bytes <= (threads == Threads::Merged ? 16 : 4) ? 2 * usualCopies : usualCopies;
}

/// LLVM unrolls a loop with a constant step.
std::optional<Plan> planFor(const Loop& loop, Threads threads) {
  const BasicBlock& body = *loop.getHeader();
  if (body.size() > (threads == Threads::Few ? maxDeepInstructions / usualCopies : maxInstructions))
    return std::nullopt;
  const std::optional<Stride> stride = findStride(loop);
  if (!stride || isa<Constant>(stride->step))
    return std::nullopt;
  return Plan{*stride, copiesFor(body, threads)};
}

/// An index below this has `copies` iterations ahead of it. None is if the step is negative or
/// huge, or if loads lead and it is zero.
Value* emitLimit(IRBuilder<>& builder, const Plan& stride) {
  Type* type = stride.step->getType();
  const unsigned bits = type->getIntegerBitWidth();
  const bool isSigned = ICmpInst::isSigned(stride.below);
  Value* limit = builder.CreateBinaryIntrinsic(
      isSigned ? Intrinsic::ssub_sat : Intrinsic::usub_sat, stride.bound,
      builder.CreateMul(stride.step, ConstantInt::get(type, stride.copies - 1)));
  Value* isModest = builder.CreateICmpULE(
      stride.step, builder.getInt(APInt::getSignedMaxValue(bits).udiv(stride.copies)));
  if (stride.loadsLead) {
    Value* const step = builder.CreateZExt(stride.step, builder.getInt64Ty());
    isModest = builder.CreateAnd({isModest, builder.CreateIsNotNull(step),
                                  builder.CreateICmpULE(step, builder.getInt64(maxLeadingStep))});
  }
  return builder.CreateFreeze(builder.CreateSelect(
      isModest, limit,
      builder.getInt(isSigned ? APInt::getSignedMinValue(bits) : APInt::getZero(bits))));
}

/// Strength reduction would keep an offset in registers for each access of each copy, which costs
/// more threads than it saves instructions. It cannot see through a `freeze`.
void hideProgression(PHINode& index) {
  auto* const next = cast<Instruction>(index.getIncomingValueForBlock(index.getParent()));
  auto* const hidden = new FreezeInst(next, "", std::next(next->getIterator()));
  next->replaceUsesWithIf(hidden, [&](const Use& use) { return use.getUser() != hidden; });
}

/// `loop` is in simplified and LCSSA form.
void unroll(Loop& loop, const Plan& stride) {
  hideProgression(*stride.index);
  loop.setLoopAlreadyUnrolled(); // which `ptxas` is told as well
  BasicBlock* const entry = loop.getLoopPreheader();
  BasicBlock* const body = loop.getHeader();
  BasicBlock* const exit = loop.getExitBlock();
  BasicBlock* const wide = BasicBlock::Create(body->getContext(), "", body->getParent(), body);
  BasicBlock* const after = BasicBlock::Create(body->getContext(), "", body->getParent(), body);

  IRBuilder<> builder(entry->getTerminator());
  Value* const limit = emitLimit(builder, stride);
  Value* const first = builder.CreateFreeze(stride.index->getIncomingValueForBlock(entry));
  builder.CreateCondBr(builder.CreateICmp(stride.below, first, limit), wide, body);
  entry->getTerminator()->eraseFromParent();

  ValueToValueMapTy latest;
  const auto current = [&](Value* value) { return latest.count(value) ? &*latest[value] : value; };
  builder.SetInsertPoint(wide);
  SmallVector<PHINode*> widePhis;
  SmallVector<Value*> carried;
  for (PHINode& phi : body->phis()) {
    PHINode* const copy = widePhis.emplace_back(builder.CreatePHI(phi.getType(), 2));
    copy->addIncoming(phi.getIncomingValueForBlock(entry), entry);
    carried.push_back(copy);
  }
  for (unsigned iteration = 0; iteration < stride.copies; ++iteration) {
    for (auto [phi, value] : zip_equal(body->phis(), carried))
      latest[&phi] = value;
    for (Instruction& instruction : make_range(body->getFirstNonPHIIt(), std::prev(body->end()))) {
      Instruction* const copy = instruction.clone();
      copy->insertInto(wide, wide->end());
      RemapInstruction(copy, latest, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
      latest[&instruction] = copy;
    }
    for (auto [phi, value] : zip_equal(body->phis(), carried))
      value = current(phi.getIncomingValueForBlock(body));
  }
  if (stride.loadsLead)
    leadLoads(*wide);
  for (auto [phi, copy, value] : zip_equal(body->phis(), widePhis, carried)) {
    copy->addIncoming(value, wide);
    phi.addIncoming(value, after);
  }
  Value* const next = current(stride.index->getIncomingValueForBlock(body));
  builder.CreateCondBr(builder.CreateICmp(stride.below, next, limit), wide, after)
      ->setMetadata(LLVMContext::MD_loop, loop.getLoopID());

  builder.SetInsertPoint(after);
  builder.CreateCondBr(builder.CreateICmp(stride.below, next, stride.bound), body, exit);
  for (PHINode& phi : exit->phis())
    phi.addIncoming(current(phi.getIncomingValueForBlock(body)), after);
}

/// The analyses are made afresh for each loop, which is simpler than keeping them up to date.
void withLoopAt(BasicBlock& header, function_ref<void(Loop&)> change) {
  DominatorTree dominators(*header.getParent());
  LoopInfo loops(dominators);
  Loop& loop = *loops.getLoopFor(&header);
  simplifyLoop(&loop, &dominators, &loops, nullptr, nullptr, nullptr, /*PreserveLCSSA=*/false);
  formLCSSA(loop, dominators, &loops, nullptr);
  if (loop.isLoopSimplifyForm())
    change(loop);
}

bool shouldLeadLoadsOf(const Loop& loop, const Stride& stride, ModuleAnalysisManager& analyses) {
  Function& function = *loop.getHeader()->getParent();
  return shouldLeadLoads(loop, *stride.index,
                         freshAnalysesOf(function, analyses).getResult<AAManager>(function));
}

void unrollAt(BasicBlock& header, Threads threads, bool mayLead, ModuleAnalysisManager& analyses) {
  std::optional<Plan> stride;
  withLoopAt(header, [&](Loop& loop) {
    stride = planFor(loop, threads);
    if (!stride)
      return;
    stride->loadsLead = mayLead && shouldLeadLoadsOf(loop, *stride, analyses);
    led += stride->loadsLead;
    unroll(loop, *stride);
  });
  unrolled += stride.has_value();
  // Many copies leave many iterations over.
  if (stride && threads != Threads::All && stride->copies > usualCopies) {
    stride->copies = usualCopies;
    withLoopAt(header, [&](Loop& loop) { unroll(loop, *stride); });
  }
}

/// Loads that lead take registers, and a cooperative launch passes over a build that has too many
/// for its grid. So there they lead in a variant of their own.
void addDeepIfCooperative(Function& kernel, ModuleAnalysisManager& analyses) {
  const std::optional<Variant> variant = variantOf(kernel, analyses);
  if (!variant || !variant->is(contiguousVariant) || !descriptionOf(kernel, analyses).cooperative)
    return;
  const LoopInfo loops{DominatorTree(kernel)};
  if (none_of(loops.getLoopsInPreorder(), [&](const Loop* loop) {
        const std::optional<Plan> stride = planFor(*loop, Threads::All);
        return stride && shouldLeadLoadsOf(*loop, *stride, analyses);
      }))
    return;
  const Variant deep = copyAsVariant(*variant, deepVariant);
  allowRegisters(*deep.code, cooperativeRegisters);
  store(deep, analyses);
}

} // namespace

void unrollStrides(Module& module, ModuleAnalysisManager& analyses) {
  for (Function* kernel : kernelsOf(module))
    addDeepIfCooperative(*kernel, analyses);
  for (Function& function : module) {
    if (function.isDeclaration())
      continue;
    const std::optional<Variant> variant = variantOf(function, analyses);
    const Threads threads = !variant || !variant->joinsNeighbours() ? Threads::All
                            : variant->is(cachedVariant)            ? Threads::Few
                                                                    : Threads::Merged;
    const LoopInfo loops{DominatorTree(function)};
    if (!variant && onlySizesGrid(function, analyses)) {
      for (Loop* loop : loops.getLoopsInPreorder())
        if (hasUnrollTransformation(loop) == TM_Unspecified)
          loop->setLoopAlreadyUnrolled();
      continue;
    }
    SmallVector<BasicBlock*> headers;
    for (const Loop* loop : loops.getLoopsInPreorder())
      if (planFor(*loop, threads))
        headers.push_back(loop->getHeader());
    const bool isCooperative = isKernel(function) && descriptionOf(function, analyses).cooperative;
    const bool mayLead = !isCooperative || (variant && variant->is(deepVariant));
    for (BasicBlock* header : headers)
      unrollAt(*header, threads, mayLead, analyses);
    // Or `ptxas` would keep the loads apart, to save registers that so few threads can spare.
    // `held` has none to spare: with more registers, fewer of its blocks run at once.
    if (threads == Threads::Merged && !headers.empty() && !variant->description.any_block &&
        !variant->is(heldVariant) && !isCooperative)
      allowRegisters(function, maxRegisters);
  }
}

} // namespace kiln
