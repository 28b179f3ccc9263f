// In the IR, a `return` looks like any other way to a function's end. The CPU back end has to tell
// them apart, since only a thread that has returned may stay away from a barrier.
#pragma once

#include "clang/AST/Decl.h"

namespace kiln {

/// Puts `annotation::end` where the threads pass that do not leave `kernel` early.
void markKernelEnd(clang::FunctionDecl& kernel);

} // namespace kiln
