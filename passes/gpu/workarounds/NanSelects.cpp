// Defect of `ptxas` 13.0 to 13.5.
//
// `ptxas` turns `x < 1 ? 1 : x` into a maximum that lets NaNs through, but as one canonical NaN. A
// select must keep the bits of what it picks. So where those can be seen, the constant is hidden.
//
//   setp.lt.f32 %p1, %r1, 0f3F800000;
//   selp.f32 %r2, 0f3F800000, %r1, %p1;                                       // before
//   { prmt.b32 %held1, 0f3F800000, 0, 0x3210; selp.f32 %r2, %held1, %r1, %p1; }  // after
#include "passes/gpu/workarounds/PtxConstants.h"
#include "passes/gpu/workarounds/PtxCopies.h"
#include "passes/gpu/workarounds/PtxVisibleBits.h"
#include "passes/gpu/workarounds/Workarounds.h"

using namespace llvm;

namespace kiln {
namespace {

bool comparesFloats(const PtxInstruction& instruction) {
  return instruction.name() == "setp" && instruction.type() == "f32";
}

/// The predicates that may tell how a `float` compares with a constant.
SetVector<StringRef> testsOfBounds(const PtxFunction& function, PossibleConstants& constants) {
  SetVector<StringRef> tests;
  PtxLinks passedTo;
  for (const PtxInstruction& instruction : function.instructions) {
    if (comparesFloats(instruction) && (constants.contains(instruction.operands[1]) ||
                                        constants.contains(instruction.operands[2])))
      tests.insert_range(instruction.results);
    else if (instruction.type() == "pred")
      for (const StringRef source : instruction.sources)
        append_range(passedTo[source], instruction.results);
  }
  spreadAlong(passedTo, tests);
  return tests;
}

} // namespace

void keepSelectedNans(PtxFunction& function) {
  if (none_of(function.instructions, comparesFloats))
    return;
  const RegisterCopies copies(function);
  PtxRegisters compared;
  for (const PtxInstruction& test : make_filter_range(function.instructions, comparesFloats))
    for (const StringRef source : test.sources)
      compared.insert(copies.commonName(source));

  PossibleConstants constants(function);
  const SetVector<StringRef> bounds = testsOfBounds(function, constants);
  const SetVector<StringRef> visible = registersWithVisibleBits(function, "f32");
  for (PtxInstruction& select : function.instructions) {
    if (select.name() != "selp" || !visible.contains(select.operands[0]))
      continue;
    // `ptxas` also finds equal values by itself, as in a function that it inlines.
    const bool followsBound = select.type() == "f32" && bounds.contains(select.operands[3]);
    if (any_of(ArrayRef(select.operands).slice(1, 2), [&](StringRef choice) {
          return compared.contains(copies.commonName(choice)) ||
                 (followsBound && choice.starts_with("%"));
        }))
      constants.hideIn(select, {1, 2});
  }
}

} // namespace kiln
