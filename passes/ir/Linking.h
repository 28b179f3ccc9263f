// `[[kiln::device]]` functions that cross files.
//
// Between two of Kiln's files a function keeps the signature that Clang gave it for the host, so
// nothing is decoded. For numbers and pointers that is CUDA's convention too.
#pragma once

#include "passes/ir/Kernels.h"

#include "llvm/IR/IRBuilder.h"

namespace kiln {

/// Whether a device module is to be linked with others.
inline bool isRelocatable(const llvm::Module& device) {
  return llvm::any_of(device, [](const llvm::Function& function) {
    return isExport(function) || function.hasFnAttribute(mark::importer);
  });
}

/// Whether the module's kernels may meet code of other files when they are launched.
inline bool linksAtLaunch(const llvm::Module& module) {
  return llvm::any_of(module, isImport) || llvm::any_of(module, isExport);
}

/// Keeps the private symbols of a file that exports apart from those of the files that it joins.
std::string linkTagOf(const llvm::Module& host);

/// A declaration like `model`, without the promises that a failed call would break.
llvm::Function& declareLike(llvm::Function& model, const llvm::Twine& name);

/// Gives `from` a body that calls `to`, and internal linkage.
void forward(llvm::Function& from, llvm::Function& to);

/// The symbol that an exporting object defines, and by which an importer draws it from an archive.
inline std::string anchorOf(llvm::StringRef hostSymbol) {
  return ("kiln_export." + hostSymbol).str();
}

/// A variable of the host that libkiln fills in when it links for the CPU.
llvm::GlobalVariable* addSlot(llvm::Module& module, llvm::Type* type, const llvm::Twine& name);

/// The 64 bits in which libkiln leaves the offset of a shared variable that has a `sharedSymbol`.
llvm::GlobalVariable& addOffsetSlot(llvm::GlobalVariable& shared);

/// Where two files could disagree on a call through a pointer; see `core::link_table`.
void noteExtendedPointerCalls(llvm::Module& module);
bool extendsPointerCalls(const llvm::Module& module);

} // namespace kiln
