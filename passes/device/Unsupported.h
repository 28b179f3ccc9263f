// Code that a GPU cannot run is marked before optimisation, while it still has its source line, and
// reported after, if the mark is still there. Library code is full of paths that a given kernel
// never takes, and those draw no complaint.
#pragma once

#include "llvm/IR/Instruction.h"

namespace kiln {

/// A call of this function is a mark; its attribute of the same name is the message.
inline constexpr llvm::StringLiteral unsupportedMark = "kiln.unsupported";

/// Whether `value` has no definition, and no later pass will give it one.
bool isMissing(const llvm::GlobalValue& value);

void markAsUnsupported(llvm::Instruction& where, const llvm::Twine& message);

} // namespace kiln
