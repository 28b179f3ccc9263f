// The primitives of <kiln/tile.hpp>, which kiln/detail/tile/primitives.hpp explains.
#pragma once

#include "passes/ir/Kernels.h"
#include "passes/rewrite/Rewriting.h"

namespace kiln::tiles {

// `kiln-place-tiles` removes these.
inline constexpr llvm::StringLiteral use = "__kiln_use_tiles";
inline constexpr llvm::StringLiteral memory = "__kiln_tile_memory";
inline constexpr llvm::StringLiteral beginPipeline = "__kiln_begin_pipeline";
inline constexpr llvm::StringLiteral endPipeline = "__kiln_end_pipeline";

// After it these are called only by kernels, and each back end replaces them.
/// The start of the kernel's shared memory for tiles.
inline constexpr llvm::StringLiteral start = "__kiln_tile_start";
/// The bytes from there on.
inline constexpr llvm::StringLiteral room = "__kiln_tile_room";
inline constexpr llvm::StringLiteral tensorMap = "__kiln_tensor_map";

/// The calls in device code; the host may have others.
inline llvm::SmallVector<llvm::CallBase*> callsOf(llvm::Module& module, llvm::StringRef primitive) {
  llvm::Function* function = module.getFunction(primitive);
  if (!function)
    return {};
  llvm::SmallVector<llvm::CallBase*> calls = kiln::callsOf(*function);
  llvm::erase_if(calls, [](llvm::CallBase* call) { return !isOutlined(*call->getFunction()); });
  return calls;
}

inline llvm::SmallVector<llvm::CallBase*> callsIn(llvm::Function& kernel,
                                                  llvm::StringRef primitive) {
  llvm::SmallVector<llvm::CallBase*> calls = callsOf(*kernel.getParent(), primitive);
  llvm::erase_if(calls, [&](llvm::CallBase* call) { return call->getFunction() != &kernel; });
  return calls;
}

inline void replace(llvm::CallBase& call, llvm::Value* value) {
  call.replaceAllUsesWith(value);
  call.eraseFromParent();
}

} // namespace kiln::tiles
