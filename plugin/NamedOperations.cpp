#include "plugin/NamedOperations.h"

#include "passes/ir/Annotations.h"
#include "plugin/Attributes.h"
#include "plugin/Diagnostics.h"
#include "plugin/Interface.h"

using namespace clang;

namespace kiln {
namespace {

/// Which of its template's arguments is the type of a parameter that is marked as an operation.
std::optional<unsigned> typePositionOf(const ParmVarDecl& pattern) {
  if (!findAnnotation(pattern, annotation::operation))
    return std::nullopt;
  return pattern.getType().getNonReferenceType()->castAs<TemplateTypeParmType>()->getIndex();
}

/// Null unless `argument`, a function or a pointer to one, is a constant.
FunctionDecl* functionNamedBy(const Expr& argument, const ASTContext& context) {
  Expr::EvalResult result;
  const bool isConstant = argument.getType()->isFunctionType()
                              ? argument.EvaluateAsLValue(result, context)
                              : argument.EvaluateAsRValue(result, context);
  if (!isConstant || result.HasSideEffects || !result.Val.isLValue())
    return nullptr;
  return dyn_cast_or_null<FunctionDecl>(
      const_cast<ValueDecl*>(result.Val.getLValueBase().dyn_cast<const ValueDecl*>()));
}

/// `detail::operation_for<function>()`
Expr* objectFor(Sema& sema, const Interface& interface, FunctionDecl& function,
                SourceLocation where) {
  Expr* const address = addressOf(sema, function, where);
  const TemplateArgumentLoc argument(TemplateArgument(address, /*IsCanonical=*/false), address);
  FunctionDecl* const maker =
      specialize(sema, interface.get<FunctionTemplateDecl>("operation_for"), argument, where);
  return maker ? sema.BuildCallExpr(nullptr, addressOf(sema, *maker, where), where, {}, where).get()
               : nullptr;
}

/// Calls the specialization that takes an object in place of the function at `position`.
void redirect(Sema& sema, CallExpr& call, unsigned position, unsigned typePosition) {
  const FunctionDecl& callee = *call.getDirectCallee();
  const Expr& operation = *call.getArg(position);
  FunctionDecl* const function = functionNamedBy(operation, sema.Context);
  if (!function) {
    diagnose(sema.Diags, operation.getExprLoc(), Diag::UnknownOperation) << callee.getName();
    return;
  }
  const std::optional<Interface> interface = Interface::find(sema);
  const SourceLocation where = call.getExprLoc();
  Expr* const object = interface ? objectFor(sema, *interface, *function, where) : nullptr;
  if (!object)
    return;

  SmallVector<TemplateArgumentLoc> types;
  for (const TemplateArgument& type : callee.getTemplateSpecializationArgs()->asArray())
    types.push_back(typeArgument(sema, type.getAsType(), where));
  types[typePosition] = typeArgument(sema, object->getType().getUnqualifiedType(), where);
  if (FunctionDecl* const target = specialize(sema, *callee.getPrimaryTemplate(), types, where)) {
    call.setCallee(addressOf(sema, *target, where));
    call.setArg(position, object);
  }
}

} // namespace

void wrapNamedOperation(Sema& sema, Stmt& code) {
  auto* call = dyn_cast<CallExpr>(&code);
  const FunctionDecl* const callee = call ? call->getDirectCallee() : nullptr;
  // After an error, the new call would only repeat it.
  if (!callee || !callee->getPrimaryTemplate() || isa<CXXMethodDecl>(callee) ||
      call->isInstantiationDependent() || sema.Diags.hasErrorOccurred())
    return;
  for (const auto [position, argument, pattern] :
       llvm::zip(llvm::seq(call->getNumArgs()), call->arguments(),
                 callee->getPrimaryTemplate()->getTemplatedDecl()->parameters()))
    if (argument->getType()->isFunctionType() || argument->getType()->isFunctionPointerType())
      if (const std::optional<unsigned> typePosition = typePositionOf(*pattern))
        redirect(sema, *call, position, *typePosition);
}

} // namespace kiln
