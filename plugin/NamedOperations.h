// `kiln::reduce` makes kernels from the type of its operation, and a function's type does not say
// which function it is. So a call that names one is redirected to an object that stands for it.
#pragma once

#include "clang/Sema/Sema.h"

namespace kiln {

/// Does that for the calls in the body or initialiser of `decl`, before Clang emits it.
void wrapNamedOperations(clang::Sema& sema, clang::Decl& decl);

} // namespace kiln
