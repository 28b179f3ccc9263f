// The passes alone, for `opt`. It cannot load the Clang plugin, because libclang-cpp registers a
// command-line option that `opt` has too.
#include "passes/Pipeline.h"

#include "llvm/Plugins/PassPlugin.h"

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "kiln", LLVM_VERSION_STRING, kiln::registerPassNames};
}
