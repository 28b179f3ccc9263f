// Where the bits of floating values go, so that one NaN can be told from another.
#pragma once

#include "passes/gpu/workarounds/PtxFunction.h"

#include "llvm/ADT/SetVector.h"

namespace kiln {

/// Whether this is a floating `neg` or `abs`.
bool changesSign(const PtxInstruction& instruction);

/// The registers whose value may reach anything but arithmetic in the floating `type`, such as a
/// store.
llvm::SetVector<llvm::StringRef> registersWithVisibleBits(const PtxFunction& function,
                                                          llvm::StringRef type);

/// The registers that may hold a computed 16-bit floating value, or bits that were taken from one.
PtxRegisters registersWithBitsOfHalves(const PtxFunction& function);

} // namespace kiln
