// What a kernel's code asks of the rest of the program.
#pragma once

#include "llvm/IR/Function.h"
#include "llvm/IR/GlobalVariable.h"

namespace kiln {

/// Whether Kiln has its own meaning for this name, whatever the program defines for the host.
bool isProvidedByKiln(const llvm::GlobalValue& value);

/// Whether two kernels could tell two copies of this constant from one, by its address.
bool hasIdentity(const llvm::GlobalVariable& constant);

/// Whether this function calls through a pointer, or takes the address of a function of the
/// program; or whether this constant holds such an address.
bool involvesFunctionPointers(llvm::GlobalValue& value);

} // namespace kiln
