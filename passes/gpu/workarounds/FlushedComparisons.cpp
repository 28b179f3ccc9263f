// Defect of `ptxas` 13.0 to 13.5.
//
// When `ptxas` turns a branch into predicates, it joins a comparison inside with the branch's
// condition, and forgets that the comparison flushes subnormals. It leaves one alone that is
// already joined with a predicate, and later drops that predicate if it is true.
//
//   setp.lt.ftz.f32 %p1, %r1, %r2;                                           // before
//   { setp.eq.u32 %true, 0, 0; setp.lt.and.ftz.f32 %p1, %r1, %r2, %true; }   // after
#include "passes/gpu/workarounds/PtxFunction.h"
#include "passes/gpu/workarounds/Workarounds.h"

using namespace llvm;

namespace kiln {

void keepComparisonsFlushing(PtxFunction& function) {
  for (PtxInstruction& test : function.instructions) {
    if (test.name() != "setp" || !test.opcode.ends_with(".ftz.f32") || test.operands.size() != 3)
      continue;
    // NanRanges.cpp may have changed the relation.
    std::string& line = test.editable();
    line.insert(line.find(".ftz"), ".and");
    line.insert(line.rfind(';'), ", %true");
    test.before += ".reg .pred %true; setp.eq.u32 %true, 0, 0; ";
  }
}

} // namespace kiln
