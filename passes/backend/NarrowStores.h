// A workaround for `ptxas`, applied to the text of the PTX.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace kiln {

/// Makes each store of the low bits of a floating result take them from an integer instruction.
std::string narrowStoresExplicitly(llvm::StringRef ptx);

} // namespace kiln
