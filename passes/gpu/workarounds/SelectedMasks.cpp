// Defect of `ptxas` 13.0 to 13.5.
//
// `ptxas` turns `(p ? x : 0) & y` into `mask & x & y`. It makes one mask for each predicate, and
// uses that also where it has not been computed, as in the rest of a loop that it has unrolled. So
// the zero is hidden.
//
//   selp.b32 %r2, %r1, 0, %p1;                                            // before
//   { prmt.b32 %none, 0, 0, 0x3210; selp.b32 %r2, %r1, %none, %p1; }      // after
//   and.b32 %r4, %r2, %r3;
#include "passes/gpu/workarounds/PtxFunction.h"
#include "passes/gpu/workarounds/Workarounds.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace kiln {
namespace {

/// As an integer, or after a prefix such as `0x` or `0f`.
bool spellsZero(StringRef operand) {
  return operand.starts_with("0") && operand.substr(2).ltrim('0').empty();
}

std::string hiddenZero(unsigned bits) {
  return formatv(".reg .b32 %word; .reg .b{0} %none; mov.b32 %word, 0; "
                 "prmt.b32 %word, %word, 0, 0x3210; {1}; ",
                 bits,
                 bits == 16   ? "cvt.u16.u32 %none, %word"
                 : bits == 32 ? "mov.b32 %none, %word"
                              : "mov.b64 %none, {%word, %word}");
}

} // namespace

void hideZerosOfMaskedSelects(PtxFunction& function) {
  SetVector<StringRef> masked;
  PtxRegisters zeros;
  PtxLinks copiedFrom;
  for (const PtxInstruction& instruction : function.instructions) {
    if (instruction.name() == "and")
      masked.insert_range(instruction.sources);
    if (instruction.name() == "mov" && spellsZero(instruction.operands[1]))
      zeros.insert_range(instruction.results);
    if (instruction.name() == "mov" || (instruction.name() == "cvt" && !instruction.isFloating()))
      for (const StringRef result : instruction.results)
        append_range(copiedFrom[result], instruction.sources);
  }
  spreadAlong(copiedFrom, masked);

  const SetVector<StringRef> rewritten = rewrittenRegisters(function);
  const auto isZero = [&](StringRef operand) {
    return spellsZero(operand) || (zeros.contains(operand) && !rewritten.contains(operand));
  };
  for (PtxInstruction& select : function.instructions) {
    if (select.name() != "selp" || !masked.contains(select.operands[0]))
      continue;
    if (const size_t position = isZero(select.operands[1]) ? 1 : 2;
        isZero(select.operands[position])) {
      select.before += hiddenZero(registerBits(select.operands[0]));
      select.replaceOperand(position, "%none");
    }
  }
}

} // namespace kiln
