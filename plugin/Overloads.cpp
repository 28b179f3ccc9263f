#include "plugin/Overloads.h"

#include "core/overloads/overload_set.hpp"
#include "plugin/Attributes.h"
#include "plugin/ConversionRules.h"
#include "plugin/DescribeKernel.h"
#include "plugin/DescribeType.h"
#include "plugin/Diagnostics.h"
#include "plugin/KernelTemplates.h"

#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace kiln {
namespace {

using KernelSet = llvm::SetVector<FunctionDecl*>;

/// The text of a `detail::fixed_name`.
std::string nameIn(const TemplateArgument& argument) {
  const APValue& characters =
      cast<TemplateParamObjectDecl>(argument.getAsDecl())->getValue().getStructField(0);
  std::string name;
  for (unsigned i = 0; i < characters.getArrayInitializedElts(); ++i)
    name += static_cast<char>(characters.getArrayInitializedElt(i).getInt().getExtValue());
  return name.substr(0, name.find('\0'));
}

void addKernels(Sema& sema, NamedDecl& found, KernelSet& kernels) {
  if (auto* pattern = dyn_cast<FunctionTemplateDecl>(&found)) {
    listedSpecializations(sema, *pattern);
    for (FunctionDecl* specialization : pattern->specializations())
      addKernels(sema, *specialization, kernels);
  } else if (auto* function = dyn_cast<FunctionDecl>(&found);
             function && isKernel(*function) && isInOverloadSet(*function)) {
    kernels.insert(function->getMostRecentDecl());
  }
}

/// Unlike C++, a scope's own kernels do not hide those of its anonymous namespace.
void findKernels(Sema& sema, const DeclContext& scope, StringRef path, KernelSet& kernels) {
  const auto [first, rest] = path.split("::");
  const DeclContextLookupResult found = scope.lookup(&sema.Context.Idents.get(first));
  for (NamedDecl* each : SmallVector<NamedDecl*>(found.begin(), found.end()))
    if (rest.empty())
      addKernels(sema, *each, kernels);
    else if (isa<NamespaceDecl, CXXRecordDecl>(each))
      findKernels(sema, *cast<DeclContext>(each)->getPrimaryContext(), rest, kernels);

  const NamespaceDecl* anonymous = nullptr;
  if (const auto* file = dyn_cast<TranslationUnitDecl>(&scope))
    anonymous = file->getAnonymousNamespace();
  else if (const auto* space = dyn_cast<NamespaceDecl>(&scope))
    anonymous = space->getAnonymousNamespace();
  if (anonymous)
    findKernels(sema, *anonymous, path, kernels);
}

} // namespace

FunctionDecl* pickOverload(Sema& sema, const Interface& interface,
                           const TemplateArgumentList& arguments, SourceLocation call) {
  const std::string written = nameIn(arguments[0]);
  StringRef name = written;
  name.consume_front("::");
  const auto mode = static_cast<core::overload_mode>(arguments[1].getAsIntegral().getZExtValue());

  std::vector<core::type> passed;
  for (const TemplateArgument& argument : arguments[2].getPackAsArray()) {
    const TypeDescription described = describeType(sema, argument.getAsType(), "argument", call);
    if (!described.objections.empty())
      return nullptr; // reported for the argument's own placeholder
    passed.push_back(described.layout.type);
  }

  KernelSet kernels;
  findKernels(sema, *sema.Context.getTranslationUnitDecl(), name, kernels);
  core::overload_set overloads;
  overloads.add_rules(visibleConversionRules(sema, interface));
  for (const FunctionDecl* kernel : kernels) {
    const std::optional<DescribedKernel> described = describeKernel(sema, interface, *kernel);
    if (!described)
      return nullptr;
    overloads.add(described->description);
  }

  const core::result<size_t> best = overloads.resolve(name, passed, mode);
  if (best)
    return kernels[*best];
  diagnose(sema.Diags, call, Diag::Text) << best.error().message;
  if (kernels.empty())
    diagnose(sema.Diags, call, Diag::NoKernelDeclared) << name;
  return nullptr;
}

} // namespace kiln
