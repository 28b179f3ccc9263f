// Some functions of <kiln/detail/plugin_interface.hpp> ask what only the compiler knows. At the end
// of the file, the plugin replaces the body of each instantiation with the answer.
#pragma once

#include "plugin/Interface.h"

namespace kiln {

class Placeholders {
public:
  /// Call as `function` is instantiated, while Sema still knows which line of the user's led to it.
  void noteInstantiation(clang::Sema& sema, const clang::FunctionDecl& function);

  /// Answers the instantiations that are new since the last call. `kernels` are those defined here.
  void answer(clang::Sema& sema, const Interface& interface,
              llvm::ArrayRef<clang::FunctionDecl*> kernels);

private:
  llvm::DenseMap<const clang::FunctionDecl*, clang::SourceLocation> userCalls;
  llvm::DenseSet<const clang::FunctionDecl*> answered;
};

/// Emits a `detail::default_maker` for each default argument of `kernel`.
void emitDefaultArguments(clang::Sema& sema, const Interface& interface,
                          clang::FunctionDecl& kernel);

} // namespace kiln
