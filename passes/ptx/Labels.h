// In the PTX that Kiln emits, each of the user's statements starts with a comment. It tells the
// workarounds what the statement writes and reads, and leads from `ptxas`'s errors to the source.
//
//   // inline PTX 5D1C09E2B7A4F863 of line 12 writes %r2 reads %r1
//   ex2.approx.f32 %r2, %r1;
#pragma once

#include "llvm/IR/Instructions.h"

#include <optional>

namespace kiln {

/// Every `StringRef` points into the PTX.
struct LabelledStatement {
  llvm::StringRef text; ///< with its label
  llvm::StringRef id;
  unsigned line = 0; ///< of the source; zero if the optimiser has moved the statement
  llvm::StringRef written;
  llvm::StringRef read;

  /// The statement that `ptx` starts with, if any.
  static std::optional<LabelledStatement> at(llvm::StringRef ptx);
};

/// The same for all statements of one text and one list of registers, with or without a label.
std::string idOfStatement(const llvm::CallInst& statement);

/// A build for a debugger keeps paths that no thread takes, and those may hold PTX for another
/// architecture. What the `optimized` build has lost is never reached, or has no effect.
void dropPtxThatIsNotIn(llvm::Module& optimized, llvm::Module& input);

} // namespace kiln
