// Defect of `ptxas` 13.0 to 13.5.
//
// When `ptxas` moves a word that is the same in all threads to a uniform register, it reads the
// word's high half from the next register, which nothing has written. So that half is taken by a
// shift, unless the word depends on the thread.
//
//   mov.b32 {%rs1, %rs2}, %r1;                                                        // before
//   { mov.b32 {%rs1, %rs2}, %r1; shr.u32 %top, %r1, 16; cvt.u16.u32 %rs2, %top; }     // after
#include "passes/gpu/workarounds/PtxFunction.h"
#include "passes/gpu/workarounds/Workarounds.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace kiln {
namespace {

/// Empty unless the instruction splits a word, and keeps its high half.
StringRef highHalfOf(const PtxInstruction& instruction) {
  if (instruction.opcode != "mov.b32" || !instruction.operands[0].starts_with("{"))
    return {};
  const StringRef high = instruction.operands[0].split(',').second.trim(" }");
  return registerBits(high) == 16 ? high : StringRef();
}

SetVector<StringRef> registersThatDependOnThread(const PtxFunction& function) {
  SetVector<StringRef> found;
  PtxLinks passedTo;
  for (const PtxInstruction& instruction : function.instructions) {
    if (instruction.text.contains("%tid.x") || instruction.text.contains("%laneid"))
      found.insert_range(instruction.results);
    // The user's PTX, which has no name, may give all lanes one value too.
    else if (!is_contained({"", "shfl", "vote", "redux", "match", "bar", "barrier"},
                           instruction.name()))
      for (const StringRef source : instruction.sources)
        append_range(passedTo[source], instruction.results);
  }
  spreadAlong(passedTo, found);
  return found;
}

} // namespace

void shiftUniformHalves(PtxFunction& function) {
  auto splits = make_filter_range(
      function.instructions, [](const PtxInstruction& each) { return !highHalfOf(each).empty(); });
  if (splits.empty())
    return;
  const SetVector<StringRef> own = registersThatDependOnThread(function);
  for (PtxInstruction& split : splits) {
    if (own.contains(split.operands[1]))
      continue;
    split.before += ".reg .b32 %top; ";
    split.after.insert(0, formatv("shr.u32 %top, {0}, 16; cvt.u16.u32 {1}, %top; ",
                                  split.operands[1], highHalfOf(split)));
  }
}

} // namespace kiln
