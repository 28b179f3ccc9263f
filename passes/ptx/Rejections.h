// Turns what `ptxas` says of the user's PTX into errors at the user's lines.
#pragma once

#include "llvm/IR/Module.h"

namespace kiln {

/// `ptxas` has printed `log` for `ptx`, which was compiled from `input`. False, and reports
/// nothing, if none of the user's statements is to blame.
bool reportRejectedPtx(llvm::Module& input, llvm::StringRef architecture, llvm::StringRef ptx,
                       llvm::StringRef log);

} // namespace kiln
