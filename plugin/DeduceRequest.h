// Deduces a template's arguments from the types of a call in Python; see OpenTemplates.h.
#pragma once

#include "clang/Sema/Sema.h"
#include "llvm/Support/Error.h"

namespace kiln {

/// The type of `parameter` that an argument must match: without reference, `const` or `...`.
clang::QualType deducedTypeOf(const clang::ParmVarDecl& parameter);

/// `request` holds the fixed values, then the arguments. Declares the specialization, or says why
/// the template does not fit.
llvm::Expected<clang::FunctionDecl*> deduceRequest(clang::Sema& sema,
                                                   clang::FunctionTemplateDecl& pattern,
                                                   llvm::ArrayRef<clang::Expr*> request);

} // namespace kiln
