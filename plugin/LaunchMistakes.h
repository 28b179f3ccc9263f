// Words the mistakes in a call of `kiln::launch` for which a header lacks the names.
#pragma once

#include "clang/Sema/Sema.h"

namespace kiln {

/// Does nothing unless `code` is such a call, or what is left of one that did not compile.
void checkLaunch(clang::Sema& sema, const clang::Stmt& code);

} // namespace kiln
