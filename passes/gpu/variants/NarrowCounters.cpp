// A loop over `index_t` then becomes the loop that a user of `int` would have written.
//
//   %k = phi i64 [0, …], [%next, …]            ; before, where %k < %n < 2^31
//   %next = add i64 %k, 1
//
//   %k.low = phi i32 [0, …], [%next.low, …]    ; after
//   %next.low = add nsw i32 %k.low, 1
//   %k = sext i32 %k.low to i64
//
// It is sound because the counter, its step and their sum are each proved to fit, in every
// iteration.
#include "passes/gpu/variants/NarrowCounters.h"

#include "passes/Passes.h"
#include "passes/analysis/MemorySpaces.h"
#include "passes/gpu/optimize/RunPasses.h"
#include "passes/gpu/variants/NarrowIndices.h"
#include "passes/ir/Kernels.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

#define DEBUG_TYPE "kiln-narrow-counters"
ALWAYS_ENABLED_STATISTIC(narrowed, "Counters of loops that were narrowed to 32 bits");

namespace kiln {
namespace {

struct Counter {
  PHINode* phi;
  BinaryOperator* next;
  /// With a bound that fits too. LLVM would widen a counter again that is compared in 64 bits.
  SmallVector<ICmpInst*, 1> tests = {};
};

/// Whether all that it does is to step addresses evenly, and to end its loop.
bool onlyStepsAddresses(PHINode& counter, const Loop& loop, ScalarEvolution& evolution) {
  SetVector<Value*> steady;
  steady.insert(&counter);
  for (size_t next = 0; next < steady.size(); ++next)
    for (User* user : steady[next]->users()) {
      if (user == loop.getLatchCmpInst() || getLoadStorePointerOperand(user) == steady[next])
        continue;
      if (!evolution.isSCEVable(user->getType()) || !isa<SCEVAddRecExpr>(evolution.getSCEV(user)))
        return false;
      steady.insert(user);
    }
  return true;
}

/// `ptxas` unrolls a loop whose counter has 32 bits. Four times so many loads, with their
/// addresses, would not fit the 32 registers that it aims at.
bool loadsTooMuchToUnroll(const Loop& loop) {
  constexpr int maxLoads = 5;
  return count_if(*loop.getHeader(), isDistantLoad) > maxLoads;
}

SmallVector<Counter> findCounters(Function& code, FunctionAnalysisManager& results) {
  auto& evolution = results.getResult<ScalarEvolutionAnalysis>(code);
  const auto fits = [&](Value* value) {
    return evolution.getSignedRange(evolution.getSCEV(value)).getMinSignedBits() <= 32;
  };
  SmallVector<Counter> counters;
  for (const Loop* loop : results.getResult<LoopAnalysis>(code).getLoopsInPreorder())
    for (PHINode& phi : loop->getHeader()->phis()) {
      BinaryOperator* next = nullptr;
      Value *start = nullptr, *step = nullptr;
      if (!phi.getType()->isIntegerTy(64) || !matchSimpleRecurrence(&phi, next, start, step) ||
          next->getOpcode() != Instruction::Add || !fits(&phi) || !fits(step) || !fits(next))
        continue;
      if (loadsTooMuchToUnroll(*loop) && onlyStepsAddresses(phi, *loop, evolution))
        continue;
      Counter& counter = counters.emplace_back(Counter{&phi, next});
      for (User* user : concat<User*>(to_vector(phi.users()), to_vector(next->users())))
        if (auto* test = dyn_cast<ICmpInst>(user); test && all_of(test->operand_values(), fits))
          counter.tests.push_back(test);
    }
  return counters;
}

void narrow(const Counter& counter) {
  const auto& [phi, next, tests] = counter;
  IRBuilder<> builder(phi);
  Type* const low = builder.getInt32Ty();
  // Extending by the sign keeps both the signed and the unsigned order.
  for (ICmpInst* test : tests) {
    builder.SetInsertPoint(test);
    for (Use& side : test->operands())
      side.set(builder.CreateTrunc(side, low, "", /*IsNUW=*/false, /*IsNSW=*/true));
  }
  builder.SetInsertPoint(phi);
  PHINode* const lowPhi = builder.CreatePHI(low, 2);
  builder.SetInsertPoint(next);
  Value* const lowNext = builder.CreateNSWAdd(
      lowPhi, builder.CreateTrunc(next->getOperand(next->getOperand(0) == phi), low));
  Value* const wideNext = builder.CreateSExt(lowNext, phi->getType());
  for (const auto [value, block] : zip_equal(phi->incoming_values(), phi->blocks())) {
    builder.SetInsertPoint(block->getTerminator());
    lowPhi->addIncoming(value == next ? lowNext : builder.CreateTrunc(value, low), block);
  }
  builder.SetInsertPoint(phi->getParent()->getFirstInsertionPt());
  phi->replaceAllUsesWith(builder.CreateSExt(lowPhi, phi->getType()));
  next->replaceAllUsesWith(wideNext);
  phi->eraseFromParent();
  next->eraseFromParent();
  ++narrowed;
}

} // namespace

void narrowCountersOf(const Variant& variant, ModuleAnalysisManager& analyses) {
  Function& code = *variant.code;
  const SmallVector<Counter> counters = findCounters(code, freshAnalysesOf(code, analyses));
  if (counters.empty())
    return;
  narrowExtremesOf(variant);
  for (const Counter& counter : counters)
    narrow(counter);
  runPasses(code, "instcombine<no-verify-fixpoint>", analyses);
}

void narrowCounters(Module& module, ModuleAnalysisManager& analyses) {
  for (Function* kernel : kernelsOf(module))
    if (const std::optional<Variant> variant = variantOf(*kernel, analyses))
      narrowCountersOf(*variant, analyses);
}

} // namespace kiln
