// From a kernel's declaration to the start of its manifest entry.
#pragma once

#include "core/manifest/manifest.hpp"
#include "passes/ir/References.h"
#include "plugin/Interface.h"

namespace kiln {

struct DescribedKernel {
  core::kernel description;
  HostReferences references;
};

/// As a launch by name spells it: no template arguments, and no inline or anonymous namespace.
std::string kernelName(const clang::NamedDecl& kernel);

/// "file:line".
std::string locationOf(const clang::Decl& kernel);

/// Reports what no kernel may be, as far as this declaration shows it.
bool checkKernelDeclaration(const clang::FunctionDecl& kernel);

/// Whether a launch by name may leave `parameter` out.
bool hasUsableDefault(const clang::FunctionDecl& kernel, const clang::ParmVarDecl& parameter);

/// For a value that a launch passes. Nothing after an error, which is reported at `call`.
std::optional<core::parameter> describeArgument(clang::Sema& sema, clang::QualType type,
                                                llvm::StringRef name, clang::SourceLocation call);

/// Nothing after an error.
std::optional<DescribedKernel> describeKernel(clang::Sema& sema, const Interface& interface,
                                              const clang::FunctionDecl& kernel);

} // namespace kiln
