#include "plugin/Diagnostics.h"

using namespace clang;

namespace kiln {

DiagnosticBuilder diagnose(DiagnosticsEngine& engine, SourceLocation where, Diag which) {
  switch (which) {
#define KILN_DIAGNOSTIC(LEVEL, NAME, TEXT)                                                         \
  case Diag::NAME:                                                                                 \
    return engine.Report(where, engine.getCustomDiagID(DiagnosticsEngine::LEVEL, TEXT));
#include "plugin/Diagnostics.def"
  }
  llvm_unreachable("not a diagnostic");
}

} // namespace kiln
