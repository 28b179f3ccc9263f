// `kiln::kernel(kiln::types<...>...)` on a template.
#pragma once

#include "clang/Sema/Sema.h"

namespace kiln {

bool listsTypes(const clang::FunctionTemplateDecl& pattern);

/// Declares a specialization for each combination of the listed types, the last list varying
/// fastest. Reports those that do not fit the template.
llvm::SmallVector<clang::FunctionDecl*> listedSpecializations(clang::Sema& sema,
                                                              clang::FunctionTemplateDecl& pattern);

/// Whether a launch by name can pick `kernel`. An implicit instantiation exists only because some
/// file happens to use it, so counting it would make the answer depend on unrelated code.
bool isInOverloadSet(const clang::FunctionDecl& kernel);

} // namespace kiln
