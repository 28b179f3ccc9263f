// Compiles the units of a program, and keeps their objects for the next link.
#pragma once

#include "passes/program/Program.h"

namespace kiln {

/// Returns the paths of the objects. They lie in `folder`, from which those of older links go.
llvm::Expected<std::vector<std::string>>
compileUnits(const Program& program, llvm::StringRef plugin, llvm::StringRef folder);

} // namespace kiln
