// Kiln's attributes, as they are found again on declarations.
#pragma once

#include "clang/AST/Attr.h"

namespace kiln {

/// The last annotation called `name` on any declaration of the entity, or on its template.
const clang::AnnotateAttr* findAnnotation(const clang::Decl& decl, llvm::StringRef name);

bool isKernel(const clang::FunctionDecl& function);

/// The types in an argument of `kiln::kernel`; empty if it is no `kiln::types`.
llvm::ArrayRef<clang::TemplateArgument> typesIn(const clang::Expr& argument);

/// Whether `argument` is of Kiln's class or class template `name`.
bool hasKilnType(const clang::Expr& argument, llvm::StringRef name);

bool isInKilnNamespace(const clang::Decl& decl);

/// Whether `decl` is `name` in the namespace `kiln`, or in one nested in it.
bool isKilnDecl(const clang::NamedDecl& decl, llvm::StringRef name);

} // namespace kiln
