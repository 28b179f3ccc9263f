// The IR of all the objects in a link. A function's body is read only once a kernel reaches it.
#pragma once

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Module.h"

namespace kiln {

class Program {
public:
  static llvm::Expected<Program> read(llvm::StringRef section, llvm::LLVMContext& context);

  /// The entries of the deferred kernels, in the order of the link.
  llvm::SmallVector<llvm::Function*> kernels() const;

  /// The definition that a linker would choose; null if no file has one.
  llvm::GlobalValue* definitionOf(llvm::StringRef symbol) const {
    return definitions.lookup(symbol);
  }

  /// The functions that evaluate the default arguments of a kernel's host function.
  llvm::ArrayRef<llvm::Function*> defaultMakersOf(const llvm::Function& host) const;

private:
  void addDefinition(llvm::GlobalValue& value);
  llvm::Error addFunction(llvm::Function& function);

  std::vector<std::unique_ptr<llvm::Module>> files;
  llvm::StringMap<llvm::GlobalValue*> definitions;
  llvm::MapVector<llvm::StringRef, llvm::Function*> entries; ///< by their kernels' host names
  llvm::DenseMap<const llvm::Function*, llvm::SmallVector<llvm::Function*>> defaultMakers;
};

} // namespace kiln
