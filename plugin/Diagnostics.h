// Reports the diagnostics of Diagnostics.def.
#pragma once

#include "clang/Basic/Diagnostic.h"

namespace kiln {

enum class Diag : std::uint8_t {
#define KILN_DIAGNOSTIC(LEVEL, NAME, TEXT) NAME,
#include "plugin/Diagnostics.def"
};

clang::DiagnosticBuilder diagnose(clang::DiagnosticsEngine& engine, clang::SourceLocation where,
                                  Diag which);

} // namespace kiln
