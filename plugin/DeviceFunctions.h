// What the front end knows of the `[[kiln::device]]` functions that cross files.
#pragma once

#include "clang/AST/Decl.h"

namespace kiln {

/// Whether `function` is tagged, and is not one of which each file has its own definition.
bool crossesFiles(const clang::FunctionDecl& function);

/// Reports why such a function could not be linked.
bool checkDeviceFunction(const clang::FunctionDecl& function);

/// Whether it takes or returns anything but numbers, pointers and references, or may do so.
bool passesObjects(const clang::FunctionDecl& function);

/// "numba", "c", or empty.
llvm::StringRef conventionNamedBy(const clang::Expr& argument);
llvm::StringRef conventionOf(const clang::FunctionDecl& function);

} // namespace kiln
