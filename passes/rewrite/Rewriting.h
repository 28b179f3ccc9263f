// Small edits of the IR that several passes make.
#pragma once

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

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

/// Replaces each instruction for which `rewrite` gives a value. The builder inserts before it.
void replaceInstructions(
    llvm::Function& function,
    llvm::function_ref<llvm::Value*(llvm::Instruction&, llvm::IRBuilder<>&)> rewrite);

/// A value of `type`, built from `operands` by `build`; for each element in turn if it is a vector.
llvm::Value* buildByElements(llvm::IRBuilderBase& builder, llvm::Type* type,
                             llvm::ArrayRef<llvm::Value*> operands,
                             llvm::function_ref<llvm::Value*(llvm::ArrayRef<llvm::Value*>)> build);

/// Hides from the next pass that the operands of `user` which pass `test` are constants.
void freezeConstantOperands(llvm::Instruction& user,
                            llvm::function_ref<bool(const llvm::Value*)> test);

/// A string constant; equal texts give the same pointer.
llvm::Constant* internString(llvm::Module& module, llvm::StringRef text);

/// Debug information can name any of a module's symbols, as a template's argument.
struct NullForOtherGlobals final : llvm::ValueMaterializer {
  llvm::Value* materialize(llvm::Value* value) override {
    return llvm::isa<llvm::GlobalValue>(value) ? llvm::Constant::getNullValue(value->getType())
                                               : nullptr;
  }
};

/// Gives `copy` the body of `original`. `copies` has each global that its code mentions.
void cloneIntoOtherModule(const llvm::Function& original, llvm::Function& copy,
                          llvm::ValueToValueMapTy& copies);

/// Leaves `function` nothing but a call of `callee`, which does not return, and an address of its
/// own.
void replaceBodyWithFatalCall(llvm::Function& function, llvm::StringRef callee,
                              llvm::ArrayRef<llvm::Value*> arguments);

/// Erases `values`, which only each other may use.
void eraseTogether(llvm::ArrayRef<llvm::GlobalValue*> values);

/// Links what `module` needs of `library` into it, with internal linkage.
void linkNeeded(llvm::Module& module, std::unique_ptr<llvm::Module> library);

} // namespace kiln
