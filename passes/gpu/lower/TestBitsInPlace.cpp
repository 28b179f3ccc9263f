// To vote on a bit, LLVM's code generator shifts it down to the lowest place. A GPU tests any bit
// in one instruction, and `ptxas` joins tests of several bits of a register into a single one. So
// the test is spelt out as inline PTX, which does exactly what the two instructions did.
//
//   vote.ballot(%mask, icmp ne (and %x, 32), 0)            ; before
//   vote.ballot(%mask, asm "and.b32 …; setp.ne …"(%x, 32))  ; after
#include "passes/Passes.h"

#include "llvm/ADT/Statistic.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

#define DEBUG_TYPE "kiln-test-bits-in-place"
ALWAYS_ENABLED_STATISTIC(unshifted, "Votes on a bit that need no shift");

namespace kiln {

void testBitsInPlace(Module& module, ModuleAnalysisManager& /*analyses*/) {
  Function* const ballot =
      Intrinsic::getDeclarationIfExists(&module, Intrinsic::nvvm_vote_ballot_sync);
  if (!ballot)
    return;
  for (User* vote : ballot->users()) {
    auto* const test = dyn_cast<ICmpInst>(vote->getOperand(1));
    Value* word = nullptr;
    const APInt* bit = nullptr;
    if (!test ||
        !match(test,
               m_SpecificICmp(ICmpInst::ICMP_NE, m_And(m_Value(word), m_Power2(bit)), m_Zero())) ||
        !word->getType()->isIntegerTy(32))
      continue;
    IRBuilder<> builder(test);
    Type* const integer = word->getType();
    InlineAsm* const code =
        InlineAsm::get(FunctionType::get(test->getType(), {integer, integer}, false),
                       "{ .reg .b32 %bit; and.b32 %bit, $1, $2; setp.ne.u32 $0, %bit, 0; }",
                       "=b,r,n", /*hasSideEffects=*/false);
    CallInst* const spelt = builder.CreateCall(code, {word, builder.getInt(*bit)});
    spelt->setDoesNotAccessMemory();
    test->replaceAllUsesWith(spelt);
    RecursivelyDeleteTriviallyDeadInstructions(test);
    ++unshifted;
  }
}

} // namespace kiln
