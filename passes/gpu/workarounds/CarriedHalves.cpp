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

#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace kiln {
namespace {

struct Carrier {
  SmallVector<Carrier*, 2> copies;
  unsigned cycle = 0; ///< the same for registers whose bits can reach each other
};

struct CopyGraph {
  using NodeRef = Carrier*;
  using ChildIteratorType = Carrier**;
  static NodeRef getEntryNode(NodeRef root) { return root; }
  // NOLINTBEGIN(readability-identifier-naming): `GraphTraits` has these names
  static ChildIteratorType child_begin(NodeRef node) { return node->copies.begin(); }
  static ChildIteratorType child_end(NodeRef node) { return node->copies.end(); }
  // NOLINTEND(readability-identifier-naming)
};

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
  StringMap<Carrier> registers;
  Carrier root;
  for (const PtxInstruction& instruction : make_filter_range(function.instructions, mayCopyHalf))
    for (const StringRef result : instruction.results) {
      Carrier* const copy = &registers[result];
      for (const StringRef source : instruction.sources)
        registers[source].copies.push_back(copy);
      if (movesHalves(instruction))
        root.copies.push_back(copy);
    }
  unsigned cycles = 0;
  for (auto cycle = scc_iterator<Carrier*, CopyGraph>::begin(&root); !cycle.isAtEnd(); ++cycle) {
    ++cycles;
    for (Carrier* member : *cycle)
      member->cycle = cycles;
  }

  const auto cycleOf = [&](StringRef name) { return registers[name].cycle; };
  for (PtxInstruction& move : make_filter_range(function.instructions, movesHalves))
    if (any_of(move.results, [&](StringRef result) {
          return is_contained(map_range(move.sources, cycleOf), cycleOf(result));
        }))
      hideResults(move);
}

} // namespace kiln
