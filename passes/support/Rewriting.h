// Small edits of the IR that several passes make.
#pragma once

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace kiln {

/// Clang discards the names of values to save time. While this lives, they are kept.
class KeepValueNames {
public:
  explicit KeepValueNames(llvm::LLVMContext& context)
      : context(context), discarded(context.shouldDiscardValueNames()) {
    context.setDiscardValueNames(false);
  }
  KeepValueNames(const KeepValueNames&) = delete;
  KeepValueNames& operator=(const KeepValueNames&) = delete;
  ~KeepValueNames() { context.setDiscardValueNames(discarded); }

private:
  llvm::LLVMContext& context;
  bool discarded;
};

/// The direct calls of `callee`, as a list that stays valid while they are replaced.
llvm::SmallVector<llvm::CallBase*> callsOf(llvm::Function& callee);

/// Calls the external function `name`, declaring it from the arguments' types if need be.
llvm::CallInst* callExternal(llvm::IRBuilderBase& builder, llvm::StringRef name, llvm::Type* result,
                             llvm::ArrayRef<llvm::Value*> arguments);

/// A string constant; equal texts give the same pointer.
llvm::Constant* internString(llvm::Module& module, llvm::StringRef text);

/// Erases `values`, which only each other may use.
void eraseTogether(llvm::ArrayRef<llvm::GlobalValue*> values);

/// Links what `module` needs of `library` into it, with internal linkage.
void linkNeeded(llvm::Module& module, std::unique_ptr<llvm::Module> library);

} // namespace kiln
