#include "plugin/CodeWalk.h"

#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace clang;

namespace kiln {
namespace {

SmallVector<Stmt*> codeOf(Decl& decl) {
  if (auto* variable = dyn_cast<VarDecl>(&decl))
    return {variable->getInit()};
  if (auto* member = dyn_cast<FieldDecl>(&decl))
    return {member->getInClassInitializer()};
  auto* const function = dyn_cast<FunctionDecl>(&decl);
  if (!function || !function->doesThisDeclarationHaveABody())
    return {};
  SmallVector<Stmt*> code = {function->getBody()};
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function))
    for (const CXXCtorInitializer* initializer : constructor->inits())
      code.push_back(initializer->getInit());
  return code;
}

} // namespace

void forEachStatement(Decl& decl, llvm::function_ref<void(Stmt&)> visit) {
  if (decl.isTemplated())
    return;
  llvm::SmallPtrSet<const Decl*, 8> constructors;
  for (SmallVector<Stmt*> pending = codeOf(decl); !pending.empty();) {
    Stmt* const code = pending.pop_back_val();
    if (!code)
      continue;
    visit(*code);
    if (auto* argument = dyn_cast<CXXDefaultArgExpr>(code))
      pending.push_back(argument->getExpr());
    else if (auto* initializer = dyn_cast<CXXDefaultInitExpr>(code))
      pending.push_back(initializer->getExpr());
    // No consumer is shown a constructor that Clang writes, nor the initialisers that it runs.
    else if (auto* construction = dyn_cast<CXXConstructExpr>(code);
             construction && construction->getConstructor()->isDefaulted() &&
             constructors.insert(construction->getConstructor()).second)
      llvm::append_range(pending, codeOf(*construction->getConstructor()));
    llvm::append_range(pending, code->children());
  }
}

} // namespace kiln
