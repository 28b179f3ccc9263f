// Defect of `ptxas` 13.0 to 13.5.
//
// If a loop moves one half of a 64-bit variable into its other half, `ptxas` may make that copy
// after it has overwritten the source: with `v = v >> 32 | next << 32`, both halves become `next`.
// So what moves goes through a `prmt`, which changes nothing but is no copy to `ptxas`.
//
//   mov.b64 {%r1, %r2}, %rd1;                                          // before
//   { mov.b64 {%r1, %r2}, %rd1; prmt.b32 %r1, %r1, 0, 0x3210; ... }    // after
//   mov.b64 %rd1, {%r2, %r3};
#include "passes/gpu/workarounds/PtxFunction.h"
#include "passes/gpu/workarounds/Workarounds.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace kiln {
namespace {

bool movesHalves(const PtxInstruction& instruction) {
  if (is_contained({"shl.b64", "shr.u64", "shr.s64"}, instruction.opcode))
    return instruction.operands[2] == "32";
  return instruction.opcode == "mov.b64" && instruction.text.contains('{');
}

/// Whether `ptxas` could find a half of its result to be a half of an operand.
bool mayCopyHalf(const PtxInstruction& instruction) {
  return movesHalves(instruction) || instruction.opcode == "add.s64" ||
         (instruction.name() == "cvt" && !instruction.isFloating()) ||
         is_contained({"mov", "selp", "and", "or", "xor"}, instruction.name());
}

void hideResults(PtxInstruction& instruction) {
  for (const StringRef result : instruction.results) {
    if (registerBits(result) == 32) {
      instruction.after += formatv("prmt.b32 {0}, {0}, 0, 0x3210; ", result);
    } else if (registerBits(result) == 64) {
      instruction.before += ".reg .b32 %low, %high; ";
      instruction.after +=
          formatv("mov.b64 {{%low, %high}, {0}; prmt.b32 %low, %low, 0, 0x3210; "
                  "prmt.b32 %high, %high, 0, 0x3210; mov.b64 {0}, {{%low, %high}; ",
                  result);
    }
  }
}

} // namespace

void hideCarriedHalves(PtxFunction& function) {
  DenseMap<StringRef, SmallVector<StringRef, 2>> copies;
  for (const PtxInstruction& instruction : make_filter_range(function.instructions, mayCopyHalf))
    for (const StringRef source : instruction.sources)
      append_range(copies[source], instruction.results);

  for (PtxInstruction& move : make_filter_range(function.instructions, movesHalves)) {
    SetVector<StringRef> reached(from_range, move.results);
    for (size_t next = 0; next < reached.size(); ++next)
      reached.insert_range(copies.lookup(reached[next]));
    if (any_of(move.sources, [&](StringRef source) { return reached.contains(source); }))
      hideResults(move);
  }
}

} // namespace kiln
