// Finds the kernels of a translation unit, and at its end gives each an entry that describes it.
#pragma once

#include "plugin/DirectSettings.h"
#include "plugin/Interface.h"
#include "plugin/LoopNames.h"
#include "plugin/OpenTemplates.h"
#include "plugin/Placeholders.h"
#include "plugin/Ufuncs.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/ADT/SetVector.h"

namespace kiln {

class Consumer : public clang::ASTConsumer {
public:
  /// `direct` is null unless the file is one of a whole program.
  Consumer(clang::CompilerInstance& compiler, std::vector<std::string> options,
           std::shared_ptr<DirectSettings> direct)
      : compiler(compiler), options(std::move(options)), direct(std::move(direct)) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override;
  void HandleInterestingDecl(clang::DeclGroupRef group) override;
  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl* variable) override;
  void HandleTranslationUnit(clang::ASTContext& context) override;

private:
  void visit(clang::Decl& decl);
  void visitFunction(clang::FunctionDecl& function);
  void instantiateListedTypes();
  std::vector<std::string> takeImmutables();
  void handOverSettings(clang::FunctionDecl& function);
  void addEntry(const Interface& interface, clang::FunctionDecl& kernel);
  bool passesWillRun() const;

  clang::CompilerInstance& compiler;
  std::vector<std::string> options;              ///< until an entry has taken them
  std::vector<const clang::VarDecl*> immutables; ///< likewise
  std::shared_ptr<DirectSettings> direct;
  llvm::DenseSet<const clang::FunctionDecl*> checked;
  llvm::SetVector<clang::FunctionDecl*> kernels; ///< definitions; instantiating one may add more
  llvm::SmallVector<clang::FunctionTemplateDecl*> pendingTemplates;
  llvm::SmallVector<clang::FunctionDecl*> importedKernels;
  llvm::SetVector<clang::FunctionDecl*> exports;
  LoopNames loopNames;
  OpenTemplates openTemplates;
  Placeholders placeholders;
  Ufuncs ufuncs;
};

} // namespace kiln
