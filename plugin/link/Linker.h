// The linker that the compiler's driver meant to start, with the arguments that it gave.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace kiln {

class Linker {
public:
  /// `folder` has the links that lead back to this program, so it is not searched.
  static llvm::Expected<Linker> find(llvm::ArrayRef<const char*> command, llvm::StringRef folder);

  /// False for a partial link, and for a question such as `--version`.
  bool makesProgram() const;
  std::string output() const;

  /// Links to `path` instead, whatever is still undefined, and prints nothing unless that fails.
  llvm::Error draft(llvm::StringRef path) const;

  /// Links as the driver asked, with `objects` before the user's own.
  llvm::Error link(llvm::ArrayRef<std::string> objects = {}) const;

private:
  llvm::Error run(llvm::ArrayRef<std::string> words, bool isQuiet) const;

  std::string program;
  std::vector<std::string> arguments;
};

} // namespace kiln
