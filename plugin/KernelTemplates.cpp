#include "plugin/KernelTemplates.h"

#include "passes/ir/Annotations.h"
#include "plugin/Attributes.h"
#include "plugin/Diagnostics.h"
#include "plugin/Interface.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace kiln {
namespace {

using Combination = SmallVector<QualType>;

SmallVector<Combination> combinationsOf(const FunctionTemplateDecl& pattern) {
  SmallVector<const Expr*> lists;
  for (const StringRef tag : {annotation::kernel, annotation::vectorize, annotation::guvectorize})
    if (const AnnotateAttr* attribute = findAnnotation(*pattern.getTemplatedDecl(), tag))
      llvm::copy_if(attribute->args(), std::back_inserter(lists),
                    [](const Expr* argument) { return !typesIn(*argument).empty(); });
  if (lists.empty())
    return {};
  SmallVector<Combination> combinations(1);
  for (const Expr* list : lists) {
    SmallVector<Combination> longer;
    for (const Combination& start : combinations)
      for (const TemplateArgument& type : typesIn(*list))
        longer.emplace_back(start).push_back(type.getAsType());
    combinations = std::move(longer);
  }
  return combinations;
}

} // namespace

bool listsTypes(const FunctionTemplateDecl& pattern) { return !combinationsOf(pattern).empty(); }

SmallVector<FunctionDecl*> listedSpecializations(Sema& sema, FunctionTemplateDecl& pattern) {
  const SourceLocation where = pattern.getLocation();
  SmallVector<FunctionDecl*> specializations;
  for (const Combination& types : combinationsOf(pattern)) {
    const auto arguments =
        llvm::map_to_vector(types, [&](QualType type) { return typeArgument(sema, type, where); });
    if (FunctionDecl* specialization = specialize(sema, pattern, arguments, where)) {
      specializations.push_back(specialization);
      continue;
    }
    const auto spell = [&](QualType type) { return type.getAsString(sema.getPrintingPolicy()); };
    diagnose(sema.Diags, where, Diag::TypesDoNotFit)
        << &pattern << llvm::join(llvm::map_to_vector(types, spell), ", ");
  }
  return specializations;
}

bool isInOverloadSet(const FunctionDecl& kernel) {
  if (kernel.getTemplateSpecializationKind() != TSK_ImplicitInstantiation)
    return true;
  const FunctionTemplateDecl* pattern = kernel.getPrimaryTemplate();
  if (!pattern)
    return false;

  SmallVector<TemplateArgument> arguments;
  for (const TemplateArgument& argument : kernel.getTemplateSpecializationArgs()->asArray())
    llvm::append_range(arguments, argument.getKind() == TemplateArgument::Pack
                                      ? argument.getPackAsArray()
                                      : ArrayRef(argument));
  const auto isSame = [](const auto& pair) {
    const auto& [listed, argument] = pair;
    return argument.getKind() == TemplateArgument::Type &&
           ASTContext::hasSameType(listed, argument.getAsType());
  };
  return llvm::any_of(combinationsOf(*pattern), [&](const Combination& types) {
    return types.size() <= arguments.size() && llvm::all_of(llvm::zip(types, arguments), isSame);
  });
}

} // namespace kiln
