// In a loop whose length comes from memory, such as one over a sparse row, each thread has its own
// count. `ptxas` unrolls it into a ladder of 16, 8, 4 and 1 iterations, and a warp climbs every
// rung that any of its threads needs. Batches under predicates keep the warp together, and their
// loads all start before the first is waited for:
//
//   for (k = a; k < b; ++k) sum += x[c[k]];                                   ; before
//
//   for (k = a; k < b; k += 8) {                                              ; after
//     8 times: if (k + j < b) i[j] = c[k + j];
//     8 times: if (k + j < b) v[j] = x[i[j]];
//     8 times: if (k + j < b) sum += v[j];
//   }
//
// The same loads are made, and the arithmetic keeps its order. Only short loops of one block that
// write no memory are handled.
#include "passes/Passes.h"
#include "passes/analysis/Descriptions.h"
#include "passes/analysis/MemorySpaces.h"
#include "passes/gpu/optimize/RunPasses.h"
#include "passes/gpu/variants/Variant.h"
#include "passes/ir/Kernels.h"
#include "passes/ir/Operations.h"

#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

#define DEBUG_TYPE "kiln-batch-ragged-loops"
ALWAYS_ENABLED_STATISTIC(batched, "Loops whose loads were batched");

namespace kiln {
namespace {

/// A longer body has enough work of its own to hide a load behind.
constexpr size_t maxInstructions = 40;
/// With fewer, long rows are slower than as `ptxas` unrolls them.
constexpr unsigned batch = 8;
/// What a thread's registers can spare for the loads of each iteration in a batch.
constexpr uint64_t maxIterationBytes = 24;
constexpr int64_t maxPointerStep = 16;

struct Step {
  int64_t size = 0;
  bool neverWraps = false; ///< as a signed number, which lets addresses share a base
};

struct Plan {
  BasicBlock* entry;
  BasicBlock* body;
  BasicBlock* exit;
  const SCEV* repeats; ///< one less than the iterations
  MapVector<PHINode*, Step> steps = {};
  /// Each stage has the loads that need only earlier stages, and their addresses.
  SmallVector<SmallVector<Instruction*>> stages = {};
  SmallVector<Instruction*> rest = {};
};

auto workOf(BasicBlock& body) { return make_range(body.getFirstNonPHIIt(), std::prev(body.end())); }

bool canBeBatched(const Instruction& instruction) {
  return isDistantLoad(instruction) ||
         (!instruction.mayReadOrWriteMemory() && !instruction.mayHaveSideEffects() &&
          !isa<AllocaInst>(instruction) && !isCollective(instruction));
}

bool isCandidate(const Loop& loop) {
  BasicBlock& body = *loop.getHeader();
  return loop.getNumBlocks() == 1 && body.size() <= maxInstructions &&
         hasUnrollTransformation(&loop) == TM_Unspecified && all_of(workOf(body), canBeBatched) &&
         any_of(body, IsaPred<LoadInst>);
}

/// False if an address depends on more of an earlier iteration than its counters.
bool assignStages(Plan& plan) {
  SmallPtrSet<const Value*, 16> early;
  for (Instruction& instruction : reverse(*plan.body))
    if (isa<LoadInst>(instruction) || early.contains(&instruction)) {
      early.insert(&instruction);
      if (auto* phi = dyn_cast<PHINode>(&instruction); phi && !plan.steps.contains(phi))
        return false;
      if (!isa<PHINode>(instruction))
        early.insert_range(instruction.operand_values());
    }

  DenseMap<const Value*, size_t> readyAt;
  for (Instruction& instruction : workOf(*plan.body)) {
    if (!early.contains(&instruction)) {
      plan.rest.push_back(&instruction);
      continue;
    }
    size_t stage = 0;
    for (const Value* operand : instruction.operand_values())
      stage = std::max(stage, readyAt.lookup(operand));
    readyAt[&instruction] = isa<LoadInst>(instruction) ? stage + 1 : stage;
    plan.stages.resize(std::max(plan.stages.size(), stage + 1));
    plan.stages[stage].push_back(&instruction);
  }
  return true;
}

std::optional<Plan> planFor(Loop& loop, ScalarEvolution& evolution) {
  if (!isCandidate(loop) || !loop.isLoopSimplifyForm() || !loop.getExitBlock())
    return std::nullopt;
  Plan plan{loop.getLoopPreheader(), loop.getHeader(), loop.getExitBlock(),
            evolution.getBackedgeTakenCount(&loop)};
  if (isa<SCEVCouldNotCompute>(plan.repeats) ||
      plan.repeats->getType()->getIntegerBitWidth() < 32 ||
      !SCEVExprContains(plan.repeats, [](const SCEV* part) {
        return isa<SCEVUnknown>(part) && isa<LoadInst>(cast<SCEVUnknown>(part)->getValue());
      }))
    return std::nullopt;

  for (PHINode& phi : plan.body->phis())
    if (evolution.isSCEVable(phi.getType()))
      if (const auto* series = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&phi));
          series && series->getLoop() == &loop)
        if (const auto* step = dyn_cast<SCEVConstant>(series->getStepRecurrence(evolution));
            step && step->getAPInt().isSignedIntN(16))
          plan.steps[&phi] = {step->getAPInt().getSExtValue(),
                              series->hasNoSignedWrap() && step->getAPInt().getBitWidth() >= 32};
  // With longer steps a warp shares the row, which seldom has a batch for each thread.
  if (none_of(plan.steps, [](const auto& each) {
        return std::abs(each.second.size) <=
               (each.first->getType()->isPointerTy() ? maxPointerStep : 1);
      }))
    return std::nullopt;

  uint64_t bytes = 0;
  for (const Instruction& load : make_filter_range(*plan.body, IsaPred<LoadInst>))
    bytes += std::max<uint64_t>(4, load.getDataLayout().getTypeStoreSize(load.getType()));
  return bytes <= maxIterationBytes && assignStages(plan) ? std::optional(plan) : std::nullopt;
}

class Batcher {
public:
  Batcher(const Plan& plan, Value* repeats)
      : plan(plan), builder(plan.body->getContext()), iterations(batch) {
    BasicBlock* const header = addBlock();
    plan.entry->getTerminator()->replaceSuccessorWith(plan.body, header);
    builder.SetInsertPoint(header);
    PHINode* const left = builder.CreatePHI(repeats->getType(), 2);
    left->addIncoming(repeats, plan.entry);
    SmallVector<PHINode*> phis;
    for (PHINode& phi : plan.body->phis()) {
      phis.push_back(builder.CreatePHI(phi.getType(), 2));
      phis.back()->addIncoming(phi.getIncomingValueForBlock(plan.entry), plan.entry);
      latest[&phi] = phis.back();
    }
    for (PHINode& phi : plan.exit->phis())
      latest[&phi] = PoisonValue::get(phi.getType());

    Constant* const whole = ConstantInt::get(left->getType(), batch);
    later = builder.CreateTrunc(builder.CreateBinaryIntrinsic(Intrinsic::umin, left, whole),
                                builder.getInt32Ty());
    for (unsigned iteration = 0; iteration < batch; ++iteration)
      for (const auto& [counter, step] : plan.steps)
        iterations[iteration][counter] = advance(latest[counter], step, iteration);
    for (const auto& stage : plan.stages)
      for (unsigned iteration = 0; iteration < batch; ++iteration)
        emitStage(stage, iteration);
    for (unsigned iteration = 0; iteration < batch; ++iteration)
      emitRest(iteration);

    BasicBlock* const latch = builder.GetInsertBlock();
    for (auto [phi, copy] : zip_equal(plan.body->phis(), phis))
      copy->addIncoming(plan.steps.contains(&phi) ? advance(copy, plan.steps.lookup(&phi), batch)
                                                  : latest[&phi],
                        latch);
    left->addIncoming(builder.CreateSub(left, whole), latch);
    for (PHINode& phi : plan.exit->phis())
      phi.addIncoming(latest[&phi], latch);
    builder.CreateCondBr(exists(batch), header, plan.exit);
  }

  BasicBlock* latch() const { return builder.GetInsertBlock(); }

private:
  BasicBlock* addBlock() {
    return BasicBlock::Create(builder.getContext(), "", plan.body->getParent(), plan.body);
  }

  Value* exists(unsigned iteration) {
    return builder.CreateICmpUGE(later, builder.getInt32(iteration));
  }

  Value* advance(Value* counter, Step step, unsigned count) {
    Value* const by = builder.getInt64(step.size * count);
    if (counter->getType()->isPointerTy())
      return builder.CreatePtrAdd(counter, by);
    return builder.CreateAdd(counter, builder.CreateSExtOrTrunc(by, counter->getType()), "",
                             /*HasNUW=*/false, step.neverWraps);
  }

  Value* valueIn(unsigned iteration, Value* original) const {
    return iterations[iteration].lookup_or(original, original);
  }

  /// Copies `work` under the test of whether the iteration exists. Returns the block that skips it.
  BasicBlock* emitGuarded(ArrayRef<Instruction*> work, unsigned iteration) {
    BasicBlock* const before = builder.GetInsertBlock();
    BasicBlock* const guarded = addBlock();
    BasicBlock* const after = addBlock();
    builder.CreateCondBr(exists(iteration), guarded, after);
    for (Instruction* instruction : work) {
      Instruction* const copy = instruction->clone();
      for (Use& operand : copy->operands())
        operand = valueIn(iteration, operand);
      copy->insertInto(guarded, guarded->end());
      iterations[iteration][instruction] = copy;
    }
    BranchInst::Create(after, guarded);
    builder.SetInsertPoint(after);
    return before;
  }

  Value* merge(Value* computed, Value* otherwise, BasicBlock* skipping) {
    PHINode* const phi = builder.CreatePHI(computed->getType(), 2);
    phi->addIncoming(computed, skipping->getTerminator()->getSuccessor(0));
    phi->addIncoming(otherwise, skipping);
    return phi;
  }

  void emitStage(ArrayRef<Instruction*> stage, unsigned iteration) {
    BasicBlock* const skipping = emitGuarded(stage, iteration);
    for (Instruction* each : stage)
      iterations[iteration][each] =
          merge(iterations[iteration][each], PoisonValue::get(each->getType()), skipping);
  }

  void emitRest(unsigned iteration) {
    for (PHINode& phi : plan.body->phis())
      iterations[iteration].try_emplace(&phi, latest[&phi]);
    BasicBlock* const skipping = emitGuarded(plan.rest, iteration);
    for (BasicBlock* block : {plan.body, plan.exit})
      for (PHINode& phi : block->phis())
        if (!plan.steps.contains(&phi))
          latest[&phi] = merge(valueIn(iteration, phi.getIncomingValueForBlock(plan.body)),
                               latest[&phi], skipping);
  }

  const Plan& plan;
  IRBuilder<> builder;
  /// The copy of each of the body's values, in each iteration of a batch.
  SmallVector<DenseMap<Value*, Value*>> iterations;
  /// What each phi of the loop, or after it, would get if the last iteration so far were the last.
  DenseMap<PHINode*, Value*> latest;
  /// How many iterations follow the batch's first, up to a whole batch.
  Value* later = nullptr;
};

/// The analyses are made afresh for each loop, which is simpler than keeping them up to date.
bool batchOneLoop(Function& function, ModuleAnalysisManager& analyses) {
  runPasses(function, "loop-simplify,lcssa", analyses);
  FunctionAnalysisManager& results = freshAnalysesOf(function, analyses);
  auto& evolution = results.getResult<ScalarEvolutionAnalysis>(function);
  const LoopInfo& loops = results.getResult<LoopAnalysis>(function);
  for (Loop* loop : loops.getLoopsInPreorder()) {
    const std::optional<Plan> plan = planFor(*loop, evolution);
    SCEVExpander expander(evolution, "");
    if (!plan || !expander.isSafeToExpandAt(plan->repeats, plan->entry->getTerminator()))
      continue;
    Value* repeats = expander.expandCodeFor(plan->repeats, nullptr, plan->entry->getTerminator());
    expander.clear();
    loop->setLoopAlreadyUnrolled(); // which `ptxas` is told as well
    MDNode* const hints = loop->getLoopID();
    Batcher(*plan, repeats).latch()->getTerminator()->setMetadata(LLVMContext::MD_loop, hints);
    DeleteDeadBlock(plan->body);
    ++batched;
    return true;
  }
  return false;
}

} // namespace

void batchRaggedLoops(Module& module, ModuleAnalysisManager& analyses) {
  for (Function& function : module) {
    if (function.isDeclaration() || function.hasOptNone())
      continue;
    // A cooperative grid is only as large as the general build's registers allow.
    if (attributeOf(function, mark::kernel) && descriptionOf(function, analyses).cooperative &&
        !isVariant(function))
      continue;
    if (const LoopInfo loops{DominatorTree(function)};
        none_of(loops.getLoopsInPreorder(), [](const Loop* loop) { return isCandidate(*loop); }))
      continue;
    while (batchOneLoop(function, analyses))
      runPasses(function, "instsimplify,adce", analyses);
  }
}

} // namespace kiln
