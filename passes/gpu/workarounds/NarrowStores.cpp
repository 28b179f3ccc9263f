// Defect of `ptxas` 13.0.
//
// PTX lets a store take the low bits of a wider register, and LLVM's registers have no type. But if
// a floating instruction wrote the register, `ptxas` converts its value to an integer instead: the
// first byte of 4.5 is stored as 4. Stores to packed structs and of `bit_cast`s take this form.
//
//   add.rn.f64 %rd2, %rd1, %rd1;
//   st.global.b8 [%rd3], %rd2;                                                // before
//   { .reg .b64 %low0; cvt.u8.u64 %low0, %rd2; st.global.b8 [%rd3], %low0; }  // after
#include "passes/gpu/workarounds/PtxCopies.h"
#include "passes/gpu/workarounds/Workarounds.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace kiln {

void narrowStoresExplicitly(PtxFunction& function) {
  const RegisterCopies copies(function);
  PtxRegisters floating;
  for (const PtxInstruction& instruction : function.instructions)
    if (instruction.isFloating())
      for (const StringRef result : instruction.results)
        floating.insert(copies.commonName(result));

  for (PtxInstruction& store : function.instructions) {
    unsigned storedBits = 0;
    if (store.name() != "st" || store.isFloating() ||
        !to_integer(store.type().drop_while(isAlpha), storedBits, /*Base=*/10))
      continue;
    SmallVector<std::pair<StringRef, std::string>> narrowed;
    for (const StringRef value : store.sources) {
      const bool isStored = value.begin() >= store.operands[1].begin();
      if (!isStored || registerBits(value) <= storedBits ||
          !floating.contains(copies.commonName(value)))
        continue;
      const std::string low = "%low" + utostr(narrowed.size());
      store.before += formatv(".reg .b{0} {1}; cvt.u{2}.u{0} {1}, {3}; ", registerBits(value), low,
                              storedBits, value);
      narrowed.emplace_back(value, low);
    }
    store.substitute(narrowed);
  }
}

} // namespace kiln
