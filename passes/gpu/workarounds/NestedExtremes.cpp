// Defect of LLVM 22.
//
// `nary-reassociate` regroups nested minima or maxima until nothing changes. If one operand adds
// nothing to the others, it can trade two groupings for ever. It leaves an inner one alone that has
// another use, and the next pass deletes a use that is dead.
//
//   %inner = call i32 @llvm.smax.i32(i32 %a, i32 %b)
//   freeze i32 %inner                                    ; added
//   %outer = call i32 @llvm.smax.i32(i32 %inner, i32 %c)
#include "passes/gpu/workarounds/Workarounds.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {

void pinNestedExtremes(Function& function) {
  const auto isExtreme = [](Value* value) {
    return isa<Instruction>(value) && match(value, m_MaxOrMin(m_Value(), m_Value()));
  };
  for (Instruction& outer : instructions(function))
    if (isExtreme(&outer))
      for (Value* inner : make_filter_range(outer.operand_values(), isExtreme))
        new FreezeInst(inner, "", outer.getIterator());
}

} // namespace kiln
