// Defect of LLVM 22.
//
// Instruction selection turns a comparison and a select into `min` or `max` if it knows one side to
// be a number. In a function that flushes subnormals those flush their result, and a select does
// not. A variant may know more than another, so the two would differ. Freezing the condition hides
// the pattern.
//
//   %m = select (fcmp olt %x, 1.0), %x, 1.0            ; before
//   %m = select (freeze (fcmp olt %x, 1.0)), %x, 1.0   ; after
//
// Against zero, the forms that SignedZeros.cpp lets through pick the zero for a subnormal anyway.
#include "passes/gpu/workarounds/Workarounds.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {

void keepSelectsFromFlushing(Function& function) {
  if (function.getDenormalMode(APFloat::IEEEsingle()) == DenormalMode::getIEEE())
    return;
  for (Instruction& instruction : instructions(function)) {
    auto* select = dyn_cast<SelectInst>(&instruction);
    if (!select || !select->getType()->getScalarType()->isFloatTy())
      continue;
    Value *left = nullptr, *right = nullptr;
    const SelectPatternFlavor flavor = matchSelectPattern(select, left, right).Flavor;
    if ((flavor == SPF_FMINNUM || flavor == SPF_FMAXNUM) && !match(left, m_AnyZeroFP()) &&
        !match(right, m_AnyZeroFP()))
      select->setCondition(new FreezeInst(select->getCondition(), "", select->getIterator()));
  }
}

} // namespace kiln
