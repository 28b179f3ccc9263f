// Loaded into another Clang, the plugin would bring its own LLVM along, register with that, and be
// silently ignored. This runs before anything else in the plugin and says so instead.
#include "llvm/Config/llvm-config.h"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

namespace {

__attribute__((constructor(101))) void checkHostCompiler() {
  // The first definition in the process is the compiler's; the next one after the plugin, its own.
  const char* const symbol = "LLVMContextCreate";
  if (dlsym(dlopen(nullptr, RTLD_LAZY), symbol) == dlsym(RTLD_NEXT, symbol))
    return;
  std::fprintf(stderr,
               "error: Kiln's plugin was built for Clang %d, but another Clang has loaded it; "
               "compile with clang++-%d\n",
               LLVM_VERSION_MAJOR, LLVM_VERSION_MAJOR);
  std::_Exit(EXIT_FAILURE);
}

} // namespace
