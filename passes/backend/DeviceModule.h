// The device module: a copy of the outlined code, apart from the host's.
#pragma once

#include "passes/debug/DebugLevel.h"

#include "llvm/IR/Module.h"

namespace kiln {

/// `name`, with escapes for what PTX cannot spell.
std::string ptxSpelling(llvm::StringRef name);

/// A kernel's name in PTX: that of its host function.
std::string deviceSymbolOf(const llvm::Function& kernel);

/// Copies `roots` and all that they reach, under the original names, still for the host's
/// target.
std::unique_ptr<llvm::Module>
extractDeviceModule(llvm::Module& host, llvm::ArrayRef<llvm::Function*> roots, DebugLevel level);

} // namespace kiln
