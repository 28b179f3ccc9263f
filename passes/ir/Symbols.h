// The names by which the host's code and the GPU's find each other.
#pragma once

#include "llvm/IR/Function.h"

namespace kiln {

/// `name`, with escapes for what PTX cannot spell.
std::string ptxSpelling(llvm::StringRef name);

/// A kernel's name in PTX: that of its host function.
std::string deviceSymbolOf(const llvm::Function& kernel);

/// As gpu/library/Cooperation.cpp declares it.
inline constexpr llvm::StringLiteral dynamicSharedName = "kiln_dynamic_shared_memory";

/// The host module's globals that hold fat binaries. A file of many kernels has several parts.
std::string partImageName(size_t part);
inline constexpr llvm::StringLiteral importersImageName = "kiln.importers";
inline constexpr llvm::StringLiteral exportsImageName = "kiln.exports";

} // namespace kiln
