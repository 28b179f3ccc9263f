// The programs that the link step starts.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace kiln {

/// Of the LLVM that the plugin was built for. A wheel has its own copy, beside the link step.
std::string llvmToolsFolder();

struct ToolRun {
  bool succeeded;
  std::string output;
  std::string errors;
};

/// `command` begins with the program's path.
ToolRun runTool(llvm::ArrayRef<std::string> command);

} // namespace kiln
