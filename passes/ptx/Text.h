// The text of a statement of inline PTX, as the user wrote it.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace kiln {

struct PtxText {
  /// In LLVM's syntax for `asm`, without comments. Each is a brace of a scope, a label, a directive
  /// or an instruction.
  std::vector<std::string> lines;
  /// Which operands it names.
  llvm::SmallBitVector named;

  /// `%N` becomes `operands[N]`.
  static llvm::Expected<PtxText> parse(llvm::StringRef text, llvm::ArrayRef<std::string> operands);

  /// Keeps its labels and registers apart from those of its other copies.
  llvm::Error giveOwnScope();
  std::string joined() const;
};

/// Whether `character` may stand in a PTX name, after the first place.
bool continuesPtxName(char character);

} // namespace kiln
