// A unit is the least set of deferred kernels that can be built apart from the others.
#pragma once

#include "passes/program/Program.h"

namespace kiln {

using Unit = llvm::SmallVector<llvm::Function*>;

llvm::Expected<std::vector<Unit>> splitIntoUnits(const Program& program);

/// A module with the unit's kernels and all that they reach, as if that were one source file. It
/// has no trace of what they do not reach, so that it changes only when they do.
llvm::Expected<std::unique_ptr<llvm::Module>> buildUnit(const Program& program,
                                                        const Unit& kernels);

} // namespace kiln
