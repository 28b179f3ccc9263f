#include "plugin/NamedOperations.h"

#include "plugin/Attributes.h"
#include "plugin/Diagnostics.h"
#include "plugin/Interface.h"

using namespace clang;

namespace kiln {
namespace {

/// Among the template parameters of both functions.
constexpr unsigned operationTypePosition = 2;

std::optional<unsigned> operationPosition(const FunctionDecl& callee) {
  // `ufunc` and `detail` have functions of the same names.
  const auto* space = dyn_cast<NamespaceDecl>(callee.getDeclContext());
  if (!callee.getPrimaryTemplate() || !space || space->getName() != "kiln")
    return std::nullopt;
  if (isKilnDecl(callee, "reduce"))
    return 2;
  if (isKilnDecl(callee, "reduce_into"))
    return 3;
  return std::nullopt;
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

void redirect(Sema& sema, CallExpr& call) {
  const FunctionDecl* const callee = call.getDirectCallee();
  const std::optional<unsigned> position = callee ? operationPosition(*callee) : std::nullopt;
  // After an error, the new call would only repeat it.
  if (!position || call.isInstantiationDependent() || sema.Diags.hasErrorOccurred())
    return;
  const Expr& operation = *call.getArg(*position);
  if (!operation.getType()->isFunctionType() && !operation.getType()->isFunctionPointerType())
    return;
  FunctionDecl* const function = functionNamedBy(operation, sema.Context);
  if (!function) {
    diagnose(sema.Diags, operation.getExprLoc(), Diag::UnknownOperation);
    return;
  }
  const std::optional<Interface> interface = Interface::find(sema);
  const SourceLocation where = call.getExprLoc();
  Expr* const object = interface ? objectFor(sema, *interface, *function, where) : nullptr;
  if (!object)
    return;

  SmallVector<TemplateArgumentLoc> types;
  for (const TemplateArgument& type : callee->getTemplateSpecializationArgs()->asArray())
    types.push_back(typeArgument(sema, type.getAsType(), where));
  types[operationTypePosition] = typeArgument(sema, object->getType().getUnqualifiedType(), where);
  if (FunctionDecl* const target = specialize(sema, *callee->getPrimaryTemplate(), types, where)) {
    call.setCallee(addressOf(sema, *target, where));
    call.setArg(*position, object);
  }
}

} // namespace

void wrapNamedOperation(Sema& sema, Stmt& code) {
  if (auto* call = dyn_cast<CallExpr>(&code))
    redirect(sema, *call);
}

} // namespace kiln
