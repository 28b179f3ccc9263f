// Defect of `ptxas` 13.0 to 13.5.
//
// `ptxas` joins two operations on halves into one, at the place of the later. It overlooks that an
// operand of the earlier has meanwhile been overwritten under a predicate, which is how it makes a
// select or a short branch. So `b * a + (p ? a : d) * c` uses `d` in both products. An operation
// gets a copy of each operand that could be overwritten. `ptxas` sees through a conversion or a
// shield here, but not through `prmt`.
//
//   mul.rn.f16x2 %r3, %r2, %r1;                                         // before
//   { prmt.b32 %own, %r1, 0, 0x3210; mul.rn.f16x2 %r3, %r2, %own; }     // after
//   selp.b32 %r5, %r1, %r4, %p1;
#include "passes/gpu/workarounds/PtxFunction.h"
#include "passes/gpu/workarounds/Workarounds.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace kiln {
namespace {

/// A pair counts too, since `ptxas` makes a scalar operation of it if one half is unused.
bool mayBePaired(const PtxInstruction& instruction) {
  return is_contained({"f16", "bf16", "f16x2", "bf16x2"}, instruction.type()) &&
         is_contained({"add", "sub", "mul", "fma", "min", "max", "neg", "abs", "set", "setp"},
                      instruction.name());
}

/// Whether `ptxas` may read a source in place of the result.
bool passesBits(const PtxInstruction& instruction) {
  if (instruction.isFloating())
    return is_contained({"mov", "neg", "abs"}, instruction.name());
  return is_contained({"mov", "cvt", "prmt", "shl", "shr", "bfe", "and", "or", "xor"},
                      instruction.name());
}

/// Anything else may become a copy of a source that is then changed under a predicate.
bool leavesSources(const PtxInstruction& instruction) {
  return mayBePaired(instruction) || passesBits(instruction) ||
         is_contained({"st", "setp", "cvt", "shfl"}, instruction.name());
}

/// The registers whose bits `ptxas` may keep in a place that it overwrites.
struct Endangered {
  explicit Endangered(const PtxFunction& function) : rewritten(rewrittenRegisters(function)) {
    PtxLinks sharesBits;
    for (const PtxInstruction& instruction : function.instructions) {
      if (!leavesSources(instruction))
        selected.insert_range(instruction.sources);
      if (!passesBits(instruction))
        continue;
      for (const StringRef result : instruction.results) {
        for (const StringRef source : instruction.sources) {
          sharesBits[source].push_back(result);
          sharesBits[result].push_back(source);
        }
      }
    }
    spreadAlong(sharesBits, selected);
    spreadAlong(sharesBits, rewritten);
  }

  /// A running sum is safe: what next writes it must follow the operation anyway.
  bool includes(StringRef operand, const PtxInstruction& operation) const {
    return selected.contains(operand) ||
           (rewritten.contains(operand) && !is_contained(operation.results, operand));
  }

  SetVector<StringRef> selected;
  SetVector<StringRef> rewritten;
};

std::string copyOpaquely(StringRef source, StringRef copy) {
  if (registerBits(source) == 32)
    return formatv(".reg .b32 {0}; prmt.b32 {0}, {1}, 0, 0x3210; ", copy, source);
  return formatv(".reg .b16 {0}; .reg .b32 {0}_pair; mov.b32 {0}_pair, {{{1}, {1}}; "
                 "prmt.b32 {0}_pair, {0}_pair, 0, 0x3210; cvt.u16.u32 {0}, {0}_pair; ",
                 copy, source);
}

} // namespace

void copyOperandsOfHalves(PtxFunction& function) {
  if (count_if(function.instructions, mayBePaired) < 2)
    return;
  const Endangered endangered(function);
  for (PtxInstruction& operation : make_filter_range(function.instructions, mayBePaired))
    for (const auto [position, operand] : drop_begin(enumerate(operation.operands)))
      if (registerBits(operand) > 1 && endangered.includes(operand, operation)) {
        const std::string copy = "%own" + utostr(position);
        operation.before += copyOpaquely(operand, copy);
        operation.replaceOperand(position, copy);
      }
}

} // namespace kiln
