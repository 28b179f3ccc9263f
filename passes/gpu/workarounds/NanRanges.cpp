// Defect of `ptxas` 13.0 to 13.5.
//
// `ptxas` knows the range of a magnitude, a sine and the like, and carries it through sums, minima
// and selects. It then decides a comparison with a constant, but forgets NaN: `fabs(x) >= -1` and
// `sin(x) < 2` hold for every x. It leaves a comparison alone that is true for a NaN, so the
// opposite is asked and the answer inverted. Every use can invert a predicate for free.
//
//   abs.f32 %r2, %r1;
//   setp.ge.f32 %p1, %r2, 0fBF800000;                          // before
//   { setp.ltu.f32 %p1, %r2, 0fBF800000; not.pred %p1, %p1; }  // after
#include "passes/gpu/workarounds/PtxConstants.h"
#include "passes/gpu/workarounds/Workarounds.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace kiln {
namespace {

/// `ptxas` inlines functions, so an argument or a result may come from anywhere.
bool mayBoundResult(const PtxInstruction& instruction, const PtxFunction& function) {
  if (instruction.opcode.starts_with("ld.param"))
    return !function.isKernel || instruction.operands[1].starts_with("[retval");
  return instruction.type() == "f32" &&
         is_contained({"abs", "sin", "cos", "tanh", "ex2"}, instruction.name());
}

PtxRegisters registersWithRange(const PtxFunction& function) {
  SetVector<StringRef> bounded;
  PtxLinks passedTo;
  for (const PtxInstruction& instruction : function.instructions) {
    if (mayBoundResult(instruction, function))
      bounded.insert_range(instruction.results);
    else if (instruction.name() != "ld" && instruction.name() != "setp")
      for (const StringRef source : instruction.sources)
        append_range(passedTo[source], instruction.results);
  }
  spreadAlong(passedTo, bounded);
  return {from_range, bounded};
}

} // namespace

void keepNansOutOfRanges(PtxFunction& function) {
  std::optional<PtxRegisters> bounded;
  PossibleConstants constants(function);
  for (PtxInstruction& test : function.instructions) {
    if (test.name() != "setp" || test.type() != "f32")
      continue;
    const StringRef relation = test.opcode.split('.').second.split('.').first;
    const StringRef opposite = StringSwitch<StringRef>(relation)
                                   .Case("lt", "geu")
                                   .Case("le", "gtu")
                                   .Case("gt", "leu")
                                   .Case("ge", "ltu")
                                   .Default("");
    if (opposite.empty())
      continue;
    if (!bounded)
      bounded = registersWithRange(function);
    const auto mayBeDecided = [&](size_t value, size_t bound) {
      return bounded->contains(test.operands[value]) && constants.contains(test.operands[bound]);
    };
    if (mayBeDecided(1, 2) || mayBeDecided(2, 1)) {
      test.substitute({{relation, opposite.str()}});
      test.after += formatv("not.pred {0}, {0}; ", test.operands[0]);
    }
  }
}

} // namespace kiln
