// An inner loop may load the same elements again in each iteration of the loop around it. Four of
// those inner loops can run as one, which loads them once:
//
//   for (c …) { d = 0; for (k …) d += f(x[k], y[c][k]); use(d); }            // before
//
//   for (c …) {                                                               // after
//     if (none is ready && four are left) for (k …) d0 += f(x[k], y[c][k]), …, d3 += …;
//     use(one is ready ? the next of d0 … d3 : the inner loop as it was);
//   }
//
// So only inner loops run early. That is sound because they are certain to run, write nothing, read
// nothing that the outer loop writes, and keep the order of their own arithmetic.
#include "passes/Passes.h"
#include "passes/gpu/optimize/RunPasses.h"
#include "passes/gpu/variants/Variant.h"
#include "passes/ir/Kernels.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

#define DEBUG_TYPE "kiln-jam-loops"
ALWAYS_ENABLED_STATISTIC(jammed, "Inner loops that run for several outer iterations at once");

namespace kiln {
namespace {

constexpr unsigned copies = 4;
/// A longer loop is bound by its arithmetic.
constexpr size_t maxInstructions = 32;
constexpr ptrdiff_t maxCarried = 4;

class Nest {
public:
  Nest(Loop& inner, FunctionAnalysisManager& results)
      : inner(inner), outer(*inner.getParentLoop()), body(*inner.getHeader()),
        aliases(results.getResult<AAManager>(*body.getParent())),
        evolution(results.getResult<ScalarEvolutionAnalysis>(*body.getParent())),
        expander(evolution, "jam") {}

  bool isWorthJamming() {
    if (!findStores() || !hasSimpleShape() || !all_of(body, [&](Instruction& each) {
          return canRunEarly(each) &&
                 all_of(each.operands(), [&](Value* input) { return isPredictable(input); });
        }))
      return false;
    for (size_t next = 0; next < varying.size(); ++next)
      for (User* user : varying[next]->users())
        if (cast<Instruction>(user)->getParent() == &body)
          varying.insert(cast<Instruction>(user));
    return !varying.contains(body.getTerminator()) && any_of(body, [&](Instruction& each) {
      return isa<LoadInst>(each) && !varying.contains(&each);
    });
  }

  void jam() {
    BasicBlock* const entry = inner.getLoopPreheader();
    BasicBlock* const exit = inner.getExitBlock();
    Value* const left = countIterationsLeft();
    for (auto& [counter, step] : counters)
      stepOf[counter] =
          expander.expandCodeFor(step, nullptr, outer.getLoopPreheader()->getTerminator());

    // The results wait in stack slots, which become registers afterwards.
    IRBuilder<> builder(outer.getLoopPreheader()->getTerminator());
    AllocaInst* const ready = newSlot(builder.getInt32Ty());
    builder.CreateStore(builder.getInt32(0), ready);
    BasicBlock *const choose = newBlock(), *const start = newBlock(), *const together = newBlock(),
                      *const keep = newBlock(), *const take = newBlock();
    entry->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(entry);
    builder.CreateCondBr(builder.CreateIsNull(builder.CreateLoad(builder.getInt32Ty(), ready)),
                         choose, take);
    builder.SetInsertPoint(choose);
    builder.CreateCondBr(builder.CreateICmpUGE(left, ConstantInt::get(left->getType(), copies - 1)),
                         start, &body);
    body.replacePhiUsesWith(entry, choose);

    emitTogether(*choose, *start, *together, *keep);
    builder.SetInsertPoint(keep);
    builder.CreateStore(builder.getInt32(copies), ready);
    IRBuilder<> taking(take);
    for (PHINode& result : exit->phis()) {
      Type* const type = result.getType();
      AllocaInst* previous = nullptr;
      for (unsigned copy = 0; copy < copies; ++copy) {
        AllocaInst* const slot = newSlot(type);
        builder.CreateStore(valueIn(copy, result.getIncomingValueForBlock(&body), *start), slot);
        Value* const held = taking.CreateLoad(type, slot);
        if (previous)
          taking.CreateStore(held, previous);
        else
          result.addIncoming(held, take);
        previous = slot;
      }
    }
    builder.CreateBr(take);
    taking.CreateStore(
        taking.CreateSub(taking.CreateLoad(taking.getInt32Ty(), ready), taking.getInt32(1)), ready);
    taking.CreateBr(exit);
  }

private:
  /// If the inner loop runs in one iteration of the outer, it does in all that are left.
  bool hasSimpleShape() {
    if (inner.getNumBlocks() != 1 || body.size() > maxInstructions ||
        outer.getSubLoops().size() != 1 || !inner.isLoopSimplifyForm() ||
        !outer.isLoopSimplifyForm() || !inner.getExitBlock() ||
        !isa<BranchInst>(body.getTerminator()) || outer.getExitingBlock() != outer.getLoopLatch() ||
        range_size(body.phis()) > maxCarried || hasUnrollTransformation(&inner) != TM_Unspecified ||
        hasUnrollTransformation(&outer) != TM_Unspecified)
      return false;
    for (BasicBlock* block = inner.getLoopPreheader(); block != outer.getHeader();) {
      block = block->getSinglePredecessor();
      const auto* branch = block ? dyn_cast<BranchInst>(block->getTerminator()) : nullptr;
      if (!branch || (branch->isConditional() && !outer.isLoopInvariant(branch->getCondition())))
        return false;
    }
    const SCEV* const repeats = evolution.getBackedgeTakenCount(&outer);
    return !isa<SCEVCouldNotCompute>(repeats) && expander.isSafeToExpand(repeats) &&
           evolution.getTypeSizeInBits(repeats->getType()) >= 8 &&
           all_of(inner.getExitBlock()->phis(), [&](PHINode& result) {
             return isPredictable(result.getIncomingValueForBlock(&body));
           });
  }

  /// False if the outer loop does anything but compute, load and store.
  bool findStores() {
    for (BasicBlock* block : outer.blocks())
      for (Instruction& each : *block) {
        const auto* call = dyn_cast<CallBase>(&each);
        if (auto* store = dyn_cast<StoreInst>(&each); store && store->isSimple())
          stores.push_back(store);
        else if (each.mayHaveSideEffects() || (call && call->isConvergent()))
          return false;
      }
    return true;
  }

  /// The addresses move, so whole arrays are compared.
  bool canRunEarly(Instruction& instruction) {
    auto* const load = dyn_cast<LoadInst>(&instruction);
    if (!load)
      return !instruction.mayReadOrWriteMemory() && !isa<AllocaInst>(instruction);
    const auto arrayOf = [](Instruction* access) {
      return MemoryLocation::getBeforeOrAfter(getLoadStorePointerOperand(access),
                                              access->getAAMetadata());
    };
    BatchAAResults acrossIterations(aliases);
    acrossIterations.enableCrossIterationMode();
    return load->isSimple() && all_of(stores, [&](StoreInst* store) {
             return acrossIterations.isNoAlias(arrayOf(load), arrayOf(store));
           });
  }

  /// Whether what the inner loop gets from the outer can be worked out for later iterations.
  bool isPredictable(Value* value) {
    auto* const input = dyn_cast<Instruction>(value);
    if (!input || !outer.contains(input) || input->getParent() == &body || varying.contains(input))
      return true;
    varying.insert(input);
    auto* const counter = dyn_cast<PHINode>(input);
    if (!counter)
      return canRunEarly(*input) &&
             all_of(input->operands(), [&](Value* operand) { return isPredictable(operand); });
    const auto* walk = evolution.isSCEVable(counter->getType())
                           ? dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(counter))
                           : nullptr;
    if (!walk || walk->getLoop() != &outer || !walk->isAffine())
      return false;
    counters.emplace_back(counter, walk->getStepRecurrence(evolution));
    return expander.isSafeToExpand(counters.back().second);
  }

  /// After the current one.
  Value* countIterationsLeft() {
    Value* const repeats = expander.expandCodeFor(evolution.getBackedgeTakenCount(&outer), nullptr,
                                                  outer.getLoopPreheader()->getTerminator());
    PHINode* const left = PHINode::Create(repeats->getType(), 2, "", outer.getHeader()->begin());
    left->addIncoming(repeats, outer.getLoopPreheader());
    left->addIncoming(IRBuilder<>(outer.getLoopLatch()->getTerminator())
                          .CreateSub(left, ConstantInt::get(left->getType(), 1)),
                      outer.getLoopLatch());
    return left;
  }

  BasicBlock* newBlock() { return BasicBlock::Create(body.getContext(), "", body.getParent()); }

  AllocaInst* newSlot(Type* type) {
    return new AllocaInst(type, /*AddrSpace=*/0, "", body.getParent()->getEntryBlock().begin());
  }

  /// What `value` is `copy` iterations later. Inputs are computed in `start`.
  Value* valueIn(unsigned copy, Value* value, BasicBlock& start) {
    auto* const original = dyn_cast<Instruction>(value);
    if (Value* const known = made[varying.contains(original) ? copy : 0].lookup(value))
      return known;
    if (copy == 0 || !varying.contains(original))
      return value;
    if (Value* const step = stepOf.lookup(original)) {
      IRBuilder<> builder(start.getTerminator());
      Value* const distance = builder.CreateMul(step, ConstantInt::get(step->getType(), copy));
      return made[copy][value] = value->getType()->isPointerTy()
                                     ? builder.CreatePtrAdd(value, distance)
                                     : builder.CreateAdd(value, distance);
    }
    Instruction* const later = original->clone();
    for (Use& operand : later->operands())
      operand = valueIn(copy, operand, start);
    later->insertBefore(start.getTerminator()->getIterator());
    return made[copy][value] = later;
  }

  void emitTogether(BasicBlock& before, BasicBlock& start, BasicBlock& together,
                    BasicBlock& after) {
    BranchInst::Create(&together, &start);
    SmallVector<std::pair<Instruction*, unsigned>> clones;
    for (Instruction& original : body)
      for (unsigned copy = 0; copy < (varying.contains(&original) ? copies : 1); ++copy) {
        Instruction* const clone = original.clone();
        clone->insertInto(&together, together.end());
        made[copy][&original] = clone;
        clones.emplace_back(clone, copy);
      }
    for (const auto& [clone, copy] : clones)
      for (Use& operand : clone->operands())
        operand = valueIn(copy, operand, start);
    together.replacePhiUsesWith(&before, &start);
    together.replacePhiUsesWith(&body, &together);
    Instruction* const latch = together.getTerminator();
    latch->replaceSuccessorWith(latch->getSuccessor(latch->getSuccessor(0) == &body), &after);
    latch->replaceSuccessorWith(&body, &together);
  }

  Loop& inner;
  Loop& outer;
  BasicBlock& body;
  AAResults& aliases;
  ScalarEvolution& evolution;
  SCEVExpander expander;

  SmallVector<StoreInst*> stores;
  SetVector<Instruction*> varying; ///< from one iteration of the outer loop to the next
  SmallVector<std::pair<PHINode*, const SCEV*>> counters; ///< with their steps
  DenseMap<Instruction*, Value*> stepOf;
  std::array<DenseMap<Value*, Value*>, copies> made;
};

/// A nest that has been jammed has two inner loops, so it is not found again.
bool jamOne(Function& code, ModuleAnalysisManager& analyses) {
  FunctionAnalysisManager& results = freshAnalysesOf(code, analyses);
  for (Loop* loop : results.getResult<LoopAnalysis>(code).getLoopsInPreorder()) {
    if (!loop->isInnermost() || loop->isOutermost())
      continue;
    if (Nest nest(*loop, results); nest.isWorthJamming()) {
      nest.jam();
      ++jammed;
      return true;
    }
  }
  return false;
}

} // namespace

void jamLoops(Module& module, ModuleAnalysisManager& analyses) {
  for (Function* kernel : kernelsOf(module)) {
    // The general build stays as it is, for launches that this would slow down.
    const std::optional<Variant> variant = variantOf(*kernel, analyses);
    if (!variant || variant->isMerged() ||
        all_of(freshAnalysesOf(*kernel, analyses).getResult<LoopAnalysis>(*kernel),
               std::mem_fn(&Loop::isInnermost)))
      continue;
    runPasses(*kernel, "loop-simplify,lcssa", analyses);
    while (jamOne(*kernel, analyses))
      runPasses(*kernel, "mem2reg,instcombine<no-verify-fixpoint>,loop-simplify,lcssa", analyses);
  }
}

} // namespace kiln
