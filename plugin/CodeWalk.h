// Visits the code of a declaration.
#pragma once

#include "clang/AST/Decl.h"

namespace kiln {

/// Each statement and expression that `decl` runs, with default arguments and initialisers. A
/// template has none; its instantiations do.
void forEachStatement(clang::Decl& decl, llvm::function_ref<void(clang::Stmt&)> visit);

} // namespace kiln
