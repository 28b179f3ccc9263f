// Names the kernel of a `parallel_for` after the place of its body, and an algorithm's after its
// step.
#pragma once

#include "core/manifest/manifest.hpp"

#include "clang/AST/Decl.h"
#include "llvm/ADT/StringMap.h"

namespace kiln {

class LoopNames {
public:
  /// Sets the name, the symbol and the location, if `kernel` is such a one.
  void complete(const clang::FunctionDecl& kernel, core::kernel& description);

private:
  llvm::StringMap<unsigned> uses; ///< of each symbol
};

} // namespace kiln
