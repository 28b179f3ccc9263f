#include "passes/gpu/workarounds/PtxVisibleBits.h"

using namespace llvm;

namespace kiln {
namespace {

/// A pair has the format of its halves.
bool hasFormat(const PtxInstruction& instruction, StringRef type) {
  return instruction.type().split('x').first == type.split('x').first;
}

bool handsBitsOn(const PtxInstruction& instruction, StringRef type) {
  return (changesSign(instruction) && hasFormat(instruction, type)) ||
         is_contained({"mov", "selp"}, instruction.name());
}

/// Whether all NaNs are the same to it, as far as C++ promises.
bool isArithmetic(const PtxInstruction& instruction, StringRef type) {
  return hasFormat(instruction, type) &&
         is_contained({"add", "sub", "mul", "fma", "div", "rcp", "sqrt", "rsqrt", "ex2", "lg2",
                       "sin", "cos", "tanh", "min", "max", "setp", "cvt"},
                      instruction.name());
}

} // namespace

bool changesSign(const PtxInstruction& instruction) {
  return is_contained({"neg", "abs"}, instruction.name()) && instruction.isFloating();
}

SetVector<StringRef> registersWithVisibleBits(const PtxFunction& function, StringRef type) {
  SetVector<StringRef> visible;
  PtxLinks copiedFrom;
  for (const PtxInstruction& instruction : function.instructions) {
    if (handsBitsOn(instruction, type) && !instruction.results.empty())
      for (const StringRef result : instruction.results)
        append_range(copiedFrom[result], instruction.sources);
    else if (!isArithmetic(instruction, type))
      visible.insert_range(instruction.sources);
  }
  spreadAlong(copiedFrom, visible);
  return visible;
}

PtxRegisters registersWithBitsOfHalves(const PtxFunction& function) {
  SetVector<StringRef> found;
  PtxLinks passedTo;
  for (const PtxInstruction& instruction : function.instructions) {
    if (instruction.isFloating() && instruction.opcode.contains("f16"))
      found.insert_range(instruction.results);
    else if (is_contained({"mov", "selp", "and", "or", "xor", "cvt"}, instruction.name()))
      for (const StringRef source : instruction.sources)
        append_range(passedTo[source], instruction.results);
  }
  spreadAlong(passedTo, found);
  return {found.begin(), found.end()};
}

} // namespace kiln
