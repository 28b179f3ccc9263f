// An algorithm makes kernels from the type of its operation, and a function's type does not say
// which function it is. So a call that names one, for a parameter that the header marks, is
// redirected to an object that stands for it.
#pragma once

#include "clang/Sema/Sema.h"

namespace kiln {

/// Does that if `code` is such a call, before Clang emits it.
void wrapNamedOperation(clang::Sema& sema, clang::Stmt& code);

} // namespace kiln
