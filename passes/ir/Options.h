// The plugin's options. They reach the passes as the module's `!kiln.options`.
#pragma once

#include "passes/ir/Target.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace kiln {

struct Options {
  std::vector<Target> targets = {Target()};
  std::string saveTemps;
  std::string cudaPath;
  /// What recursion and arrays of variable length may take of a GPU thread's stack.
  uint64_t stackBytes = 8192;
  unsigned jobs = 0; ///< the most threads that compile at once; 0 is one for each core
  /// Clang's `-ftime-trace-granularity`, which the plugin passes on for those threads.
  unsigned traceGranularity = 500;
  bool namesTargets = false; ///< they are not just the default
  bool checked = false;      ///< kernels test each index of a view
  bool wholeProgram = false; ///< the object keeps its IR, for the link step
  bool isLinkStep = false;   ///< the module was put together from such IR
  std::string fileId;        ///< tells this source file from the program's others

  /// Each argument is NAME or NAME=VALUE; a later one overrides an earlier one.
  static llvm::Expected<Options> parse(llvm::ArrayRef<std::string> arguments);

  /// Reports what `parse` refuses, and then gives the defaults.
  static Options of(const llvm::Module& module);
  static void record(llvm::Module& module, llvm::StringRef argument);
  static void copy(const llvm::Module& from, llvm::Module& to);
};

} // namespace kiln
