// How the passes get into Clang's pipeline.
#pragma once

#include "clang/Frontend/CompilerInstance.h"

namespace kiln {

/// Has `compiler` run the passes, and track the source lines that they report.
void addPassesTo(clang::CompilerInstance& compiler);

} // namespace kiln
