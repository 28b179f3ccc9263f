// A `bfloat` is the upper half of the `float` with the same value. So one instruction widens either
// half of a loaded word, where `ptxas` would first take the word apart.
//
//   fpext (extractelement <2 x bfloat> %pair, 0)   ; before
//   fpext (extractelement <2 x bfloat> %pair, 1)
//
//   shl %word, 16                                  ; after, between bitcasts
//   and %word, 0xffff0000
#include "passes/Passes.h"

#include "llvm/ADT/Statistic.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

#define DEBUG_TYPE "kiln-widen-in-words"
ALWAYS_ENABLED_STATISTIC(widened, "Halves that are widened without leaving their word");

namespace kiln {
namespace {

void widenInWord(Instruction& widening) {
  Value* halves = nullptr;
  uint64_t position = 0;
  if (!widening.getType()->isFloatTy() ||
      !match(&widening, m_FPExt(m_ExtractElt(m_Value(halves), m_ConstantInt(position)))))
    return;
  const auto* type = cast<FixedVectorType>(halves->getType());
  // Other vectors may be made of halves that need never be joined.
  if (!type->getElementType()->isBFloatTy() || type->getNumElements() % 2 != 0 ||
      !isa<LoadInst, PHINode>(halves))
    return;
  IRBuilder<> builder(&widening);
  // One half that is poison would spoil its word.
  Value* const word = builder.CreateExtractElement(
      builder.CreateBitCast(builder.CreateFreeze(halves),
                            FixedVectorType::get(builder.getInt32Ty(), type->getNumElements() / 2)),
      position / 2);
  Value* const bits =
      position % 2 == 0 ? builder.CreateShl(word, 16) : builder.CreateAnd(word, 0xffff0000);
  widening.replaceAllUsesWith(builder.CreateBitCast(bits, widening.getType()));
  RecursivelyDeleteTriviallyDeadInstructions(&widening);
  ++widened;
}

} // namespace

void widenInWords(Module& module, ModuleAnalysisManager& /*analyses*/) {
  for (Function& function : module)
    // Where the conversion flushes denormals, it is more than a shift.
    if (!function.hasOptNone() &&
        function.getDenormalMode(APFloat::IEEEsingle()) == DenormalMode::getIEEE())
      for (Instruction& each : make_early_inc_range(instructions(function)))
        widenInWord(each);
}

} // namespace kiln
