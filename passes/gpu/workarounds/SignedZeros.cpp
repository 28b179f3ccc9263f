// Defect of LLVM 22 and 23.
//
// Instruction selection turns a comparison and a select of the same two values into `min` or `max`.
// These put -0 below +0, where the comparison calls them equal: `x < 0 ? x : 0` gives -0 for -0.
// Freezing the condition hides the pattern.
//
//   %m = select (fcmp olt %x, 0.0), %x, 0.0            ; before
//   %m = select (freeze (fcmp olt %x, 0.0)), %x, 0.0   ; after
//
// Forms that are right keep their one instruction, such as `x > 0 ? x : 0` and `x < 1 ? x : 1`.
#include "passes/gpu/workarounds/ExtremeSelects.h"
#include "passes/gpu/workarounds/Workarounds.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

bool mayPickOtherZero(const ExtremeSelect& extreme) {
  const auto& [select, isMaximum, left, right] = extreme;
  if (match(left, m_NonZeroFP()) || match(right, m_NonZeroFP()))
    return false;
  const auto* test = dyn_cast<FCmpInst>(select->getCondition());
  if (!test)
    return true;
  const bool holdsIfEqual = (test->getPredicate() & FCmpInst::FCMP_OEQ) != 0;
  Value* const chosenIfEqual = holdsIfEqual ? select->getTrueValue() : select->getFalseValue();
  return isMaximum ? !match(chosenIfEqual, m_PosZeroFP()) : !match(chosenIfEqual, m_NegZeroFP());
}

} // namespace

void keepSelectsOfZero(Function& function) { hideExtremeSelects(function, mayPickOtherZero); }

} // namespace kiln
