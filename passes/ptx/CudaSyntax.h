// How a CUDA `asm` statement is told from the host's, and how its constraints are disguised while
// Clang takes it for x86 assembly.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace kiln {

struct CudaConstraint {
  char letter;
  unsigned bytes;
  /// Alternatives that x86 allows for any scalar, and that no other letter has.
  llvm::StringLiteral disguise;
};

inline constexpr CudaConstraint cudaConstraints[] = {
    {'h', 2, "rQ"}, {'r', 4, "r"}, {'f', 4, "rx"}, {'l', 8, "rl"}, {'d', 8, "rv"}, {'q', 16, "rq"},
};

/// Those of C++, which PTX shares with the host's assembly.
bool hasOnlyComments(llvm::StringRef text);

/// Judges by the first instruction or directive of `text`.
bool looksLikePtx(llvm::StringRef text);

/// What Clang must be given for `constraint`, in a statement that has `text`.
std::string hostConstraintFor(llvm::StringRef constraint, llvm::StringRef text);

} // namespace kiln
