#include "plugin/LoopNames.h"

#include "plugin/Attributes.h"
#include "plugin/DescribeKernel.h"

#include "clang/AST/ASTLambda.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace kiln {
namespace {

/// The function or variable in which a lambda stands, or else the class of a function object.
const NamedDecl* homeOf(const CXXRecordDecl& body) {
  if (!body.isLambda())
    return &body;
  for (const DeclContext* scope = body.getParent(); scope; scope = scope->getParent())
    if (isa<FunctionDecl>(scope) && !isLambdaCallOperator(scope))
      return cast<FunctionDecl>(scope);
  return dyn_cast_or_null<NamedDecl>(body.getLambdaContextDecl());
}

/// One underscore for each run of what a symbol cannot hold.
std::string asIdentifier(StringRef text) {
  std::string identifier;
  for (const char character : text)
    if (llvm::isAlnum(character) || !identifier.ends_with('_'))
      identifier += llvm::isAlnum(character) ? character : '_';
  return identifier;
}

} // namespace

void LoopNames::complete(const FunctionDecl& kernel, core::kernel& description) {
  if (!isInKilnNamespace(kernel) || !kernel.getIdentifier())
    return;
  if (!kernel.getName().starts_with("algorithm_step_") &&
      !kernel.getName().starts_with("parallel_for_"))
    return;
  const CXXRecordDecl& body =
      *kernel.getTemplateSpecializationArgs()->get(0).getAsType()->getAsCXXRecordDecl();
  description.location = locationOf(body);
  if (isInKilnNamespace(body) && !body.isLambda()) {
    description.name = "kiln::" + body.getNameAsString();
    description.symbol = asIdentifier(description.name);
  } else {
    const NamedDecl* const home = homeOf(body);
    const std::string where = home ? kernelName(*home) : "";
    description.name = "kiln::parallel_for" + (home ? " in " + where : "") + " at " +
                       llvm::sys::path::filename(description.location).str();
    description.symbol = asIdentifier("parallel_for_" + where + "_line_" +
                                      StringRef(description.location).rsplit(':').second.str());
  }
  if (const unsigned count = ++uses[description.symbol]; count > 1)
    description.symbol += "_" + llvm::utostr(count);
}

} // namespace kiln
