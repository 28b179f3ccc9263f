// How kernels and the code outlined for them are marked in the IR.
#pragma once

#include "core/manifest/manifest.hpp"
#include "passes/ir/Marks.h"

#include "llvm/IR/Module.h"

namespace kiln {

bool isKernel(const llvm::Function& function);
llvm::SmallVector<llvm::Function*> kernelsOf(llvm::Module& module);

/// The user's function that `kernel` stands for, while that is in the module.
llvm::Function& hostFunctionOf(const llvm::Function& kernel);

/// Joins a `static` name and its file's id, in the name that the link step knows.
inline constexpr llvm::StringLiteral hostNameSuffix = ".kiln.";

inline bool isExport(const llvm::Function& function) {
  return function.hasFnAttribute(mark::exported);
}
inline bool isImport(const llvm::Function& function) {
  return function.hasFnAttribute(mark::imported);
}

/// Device code begins at a kernel or an export. Their callers are elsewhere, and cannot be changed.
inline bool isRoot(const llvm::Function& function) {
  return isKernel(function) || isExport(function);
}
inline llvm::SmallVector<llvm::Function*> rootsOf(llvm::Module& module) {
  return llvm::to_vector(llvm::make_pointer_range(llvm::make_filter_range(module, isRoot)));
}

/// The value of a mark that is an attribute of a function or a variable.
std::optional<llvm::StringRef> attributeOf(const llvm::GlobalValue& value, llvm::StringRef name);
bool isOutlined(const llvm::GlobalValue& value);
llvm::SmallVector<llvm::Function*> outlinedFunctions(llvm::Module& module);

/// A kernel's description is its part of the manifest, which the plugin begins and the passes
/// complete. This parses it anew, so passes ask `descriptionOf` instead.
core::kernel readDescription(const llvm::Function& kernel);
void setDescription(llvm::Function& kernel, const core::kernel& description);
void setDescription(llvm::Function& kernel, llvm::StringRef serialized);

/// Makes `to` stand for the kernel that `from` stood for.
void moveKernelRole(llvm::Function& from, llvm::Function& to);
void eraseKernelRole(llvm::Function& kernel);

} // namespace kiln
