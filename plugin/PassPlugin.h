// How the passes get into Clang's pipeline.
#pragma once

#include "plugin/DirectSettings.h"

#include "clang/Frontend/CompilerInstance.h"

namespace kiln {

/// Has `compiler` run the passes, and track the source lines that they report.
/// `settings` are read when they run; a file's own annotations take precedence.
void addPassesTo(clang::CompilerInstance& compiler,
                 const std::shared_ptr<const DirectSettings>& settings);

} // namespace kiln
