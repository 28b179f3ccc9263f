// The checks of `kiln::device`, `kiln::constant` and `kiln::max_registers` that have to wait until
// a declaration is whole, or its template is instantiated.
#pragma once

#include "clang/AST/Decl.h"

namespace kiln {

void checkDeviceTags(const clang::Decl& decl);

} // namespace kiln
