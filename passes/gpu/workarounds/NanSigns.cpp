// Defect of LLVM 22 and 23.
//
// LLVM's `fneg` and `fabs` change the sign bit alone, and it makes them from integer operations on
// a float's bits. But it selects PTX's `neg` and `abs` for them, which turn a NaN into any other
// NaN. So where the bits of the result can be seen, the operation is made an integer one again.
//
//   neg.f32 %r2, %r1;               // before
//   xor.b32 %r2, %r1, 0x80000000;   // after
//   st.global.b32 [%rd1], %r2;
//
// A result that only feeds arithmetic stays as it is, since the hardware negates operands for free.
// It only loses `.ftz`, so that a subnormal value fares the same in both forms.
#include "passes/gpu/workarounds/PtxVisibleBits.h"
#include "passes/gpu/workarounds/Workarounds.h"

#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace llvm;

namespace kiln {

void changeSignsByBits(PtxFunction& function) {
  std::map<StringRef, SetVector<StringRef>> visible;
  for (PtxInstruction& instruction : make_filter_range(function.instructions, changesSign)) {
    const StringRef result = instruction.operands[0];
    const auto [ofType, isNew] = visible.try_emplace(instruction.type());
    if (isNew)
      ofType->second = registersWithVisibleBits(function, instruction.type());
    if (!ofType->second.contains(result)) {
      instruction.stopFlushing();
      continue;
    }
    const unsigned bits = registerBits(result);
    uint64_t signs = uint64_t{1} << (bits - 1);
    if (instruction.type().ends_with("x2"))
      signs |= signs >> (bits / 2);
    const bool negates = instruction.name() == "neg";
    instruction.replacement =
        formatv("{0}.b{1} \t{2}, {3}, {4:x};", negates ? "xor" : "and", bits, result,
                instruction.operands[1], negates ? signs : ~signs & maxUIntN(bits));
  }
}

} // namespace kiln
