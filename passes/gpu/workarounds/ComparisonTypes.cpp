// Defect of `ptxas` 13.0 and of driver 580; 13.5 is right.
//
// After a branch on a comparison, `ptxas` takes the same comparison in another type to have the
// same result. So `else if (unsigned(a) < unsigned(b))` never runs after `if (a < b)`. Where a
// function compares one pair in two types, the integer comparisons get operands of their own.
//
//   setp.lt.u32 %p2, %r1, %r2;                                                   // before
//   { xor.b32 %left, %r1, 0x80000000; xor.b32 %right, ...; setp.lt.s32 %p2, %left, %right; }
#include "passes/gpu/workarounds/PtxCopies.h"
#include "passes/gpu/workarounds/Workarounds.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace kiln {
namespace {

StringRef relationOf(const PtxInstruction& test) {
  return test.opcode.split('.').second.split('.').first;
}

bool testsEquality(const PtxInstruction& test) {
  return relationOf(test).starts_with("eq") || relationOf(test).starts_with("ne");
}

bool isUnsignedOrder(const PtxInstruction* test) {
  return test->type().starts_with("u") && !testsEquality(*test);
}
bool isSignedOrder(const PtxInstruction* test) {
  return test->type().starts_with("s") && !testsEquality(*test);
}

/// Flipping the sign bits turns an unsigned order into a signed one. Flipping all bits reverses it.
void giveOwnOperands(PtxInstruction& test) {
  const StringRef bits = test.type().drop_front();
  const uint64_t all = bits == "32" ? UINT32_MAX : UINT64_MAX;
  const bool reverses = isSignedOrder(&test);
  test.before += formatv(".reg .b{0} %left, %right; xor.b{0} %left, {1}, {3:x}; "
                         "xor.b{0} %right, {2}, {3:x}; ",
                         bits, test.operands[1], test.operands[2], reverses ? all : all ^ all >> 1);
  test.substitute({{test.type().take_front(), "s"},
                   {test.operands[1], reverses ? "%right" : "%left"},
                   {test.operands[2], reverses ? "%left" : "%right"}});
}

} // namespace

void separateComparisonTypes(PtxFunction& function) {
  // A constant has a spelling for each type, so all constants count as one operand.
  using Subject = std::tuple<StringRef, StringRef, unsigned>;
  MapVector<Subject, SmallVector<PtxInstruction*, 2>> groups;
  const RegisterCopies copies(function);
  for (PtxInstruction& test : function.instructions) {
    if (test.name() != "setp" || (!test.type().ends_with("32") && !test.type().ends_with("64")))
      continue;
    const auto side = [&](size_t position) {
      const StringRef operand = test.operands[position];
      return operand.starts_with("%") ? copies.commonName(operand) : "";
    };
    groups[{std::min(side(1), side(2)), std::max(side(1), side(2)), testsEquality(test)}].push_back(
        &test);
  }

  for (const auto& tests : make_second_range(groups)) {
    const bool hasFloating = any_of(tests, std::mem_fn(&PtxInstruction::isFloating));
    const bool hasSigned = any_of(tests, isSignedOrder);
    for (PtxInstruction* test : tests)
      if (!test->isFloating() && (hasFloating || (hasSigned && isUnsignedOrder(test))))
        giveOwnOperands(*test);
  }
}

} // namespace kiln
