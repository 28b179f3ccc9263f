#include "passes/Passes.h"
namespace kiln {
void importCudaAsm(llvm::Module&, llvm::ModuleAnalysisManager&) {}
void locatePtx(llvm::Module&, llvm::ModuleAnalysisManager&) {}
} // namespace kiln
