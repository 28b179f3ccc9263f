// How much the GPU's code says about its source. It follows the host's flags.
#pragma once

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace kiln {

enum class DebugLevel : std::uint8_t {
  None,      ///< lines serve diagnostics alone, and are not emitted
  Lines,     ///< -g: the same code, with line tables; `ptxas` takes no more on optimised code
  Variables, ///< -O0 -g: the user's functions stay as written, for a debugger
};

DebugLevel debugLevelOf(const llvm::Module& module);

/// Gives `device` a compile unit of the host's level, and has `copies` put it in place of the
/// host's, which would bring along the description of the whole file.
void addCompileUnit(llvm::Module& device, const llvm::Module& host,
                    llvm::ValueToValueMapTy& copies);

/// The same for a module that is made of several `files`. The first one's level counts.
void addSharedCompileUnit(llvm::Module& joined, llvm::ArrayRef<const llvm::Module*> files,
                          llvm::ValueToValueMapTy& copies);

/// Once the functions are copied: drops what the level does not need, and adds the variables.
void finishDebugInfo(llvm::Module& device, const llvm::Module& host);

/// On the CPU a shared variable is wherever its block's memory is, so to a debugger it is a local
/// variable at `address`, in each function that uses it.
void describeSharedVariable(const llvm::GlobalVariable& variable, llvm::Value& address,
                            llvm::IRBuilderBase& builder);

} // namespace kiln
