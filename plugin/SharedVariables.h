// `kiln::shared` on a variable.
#pragma once

#include "clang/Sema/Sema.h"

namespace kiln {

/// Refuses an initialiser, and drops a default construction that does nothing, for which Clang
/// would emit a guard. Must run before code is generated for the variable.
void prepareSharedVariable(clang::Sema& sema, clang::VarDecl& variable);

} // namespace kiln
