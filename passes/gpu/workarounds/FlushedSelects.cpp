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
#include "passes/gpu/workarounds/ExtremeSelects.h"
#include "passes/gpu/workarounds/Workarounds.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {

void keepSelectsFromFlushing(Function& function) {
  if (function.getDenormalMode(APFloat::IEEEsingle()) == DenormalMode::getIEEE())
    return;
  hideExtremeSelects(function, [](const ExtremeSelect& extreme) {
    return extreme.select->getType()->getScalarType()->isFloatTy() &&
           !match(extreme.left, m_AnyZeroFP()) && !match(extreme.right, m_AnyZeroFP());
  });
}

} // namespace kiln
