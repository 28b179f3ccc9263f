#include "plugin/LaunchMistakes.h"

#include "plugin/Attributes.h"
#include "plugin/DescribeKernel.h"
#include "plugin/Diagnostics.h"
#include "plugin/Interface.h"

#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace kiln {
namespace {

/// The kernel and the configuration come before them.
constexpr unsigned firstArgument = 2;

const Expr* withoutAddressOf(const Expr* code) {
  const auto* address = dyn_cast<UnaryOperator>(code->IgnoreParenImpCasts());
  return (address && address->getOpcode() == UO_AddrOf ? address->getSubExpr() : code)
      ->IgnoreParenImpCasts();
}

/// A `detail::misfit`.
uint64_t misfitOf(Sema& sema, const Interface& interface, QualType parameter,
                  const Expr& argument) {
  const SourceLocation where = argument.getExprLoc();
  const TemplateArgumentLoc types[] = {typeArgument(sema, parameter, where),
                                       typeArgument(sema, argument.getType(), where)};
  const FunctionDecl* const probe =
      specialize(sema, interface.get<FunctionTemplateDecl>("misfit_probe"), types, where);
  const ConstantArrayType* const answer =
      probe ? sema.Context.getAsConstantArrayType(probe->getReturnType().getNonReferenceType())
            : nullptr;
  return answer ? answer->getZExtSize() - 1 : 0;
}

void checkArrays(Sema& sema, const CallExpr& call) {
  const FunctionDecl* const launch = call.getDirectCallee();
  if (!launch || !isKilnDecl(*launch, "launch") || call.getNumArgs() <= firstArgument ||
      call.isInstantiationDependent() ||
      !launch->getParamDecl(0)->getType()->isFunctionPointerType())
    return;
  const ArrayRef<QualType> parameters = launch->getParamDecl(0)
                                            ->getType()
                                            ->getPointeeType()
                                            ->castAs<FunctionProtoType>()
                                            ->param_types();
  const std::optional<Interface> interface = Interface::find(sema);
  if (!interface || parameters.size() != call.getNumArgs() - firstArgument)
    return;
  const auto* name = dyn_cast<DeclRefExpr>(withoutAddressOf(call.getArg(0)));
  const auto* kernel = name ? dyn_cast<FunctionDecl>(name->getDecl()) : nullptr;

  for (const auto [position, type] : llvm::enumerate(parameters)) {
    const Expr& argument = *call.getArg(firstArgument + position);
    const uint64_t misfit =
        argument.getType()->isRecordType() ? misfitOf(sema, *interface, type, argument) : 0;
    if (misfit == 0)
      continue;
    const ParmVarDecl* const parameter = kernel ? kernel->getParamDecl(position) : nullptr;
    diagnose(sema.Diags, argument.getExprLoc(), Diag::ArrayDoesNotFit)
        << argument.getType()
        << (parameter && parameter->getIdentifier() ? "'" + parameter->getName().str() + "'"
                                                    : std::to_string(position + 1))
        << type << misfit - 1 << argument.getSourceRange();
    if (parameter)
      diagnose(sema.Diags, parameter->getLocation(), Diag::ParameterHere) << kernel;
  }
}

void explainSeveralKernels(Sema& sema, const RecoveryExpr& failed) {
  const ArrayRef<const Expr*> parts = failed.subExpressions();
  const auto* callee = parts.size() > 1 ? dyn_cast<OverloadExpr>(parts[0]) : nullptr;
  const auto* kernels = callee ? dyn_cast<OverloadExpr>(withoutAddressOf(parts[1])) : nullptr;
  if (!kernels || callee->getName().getAsString() != "launch" || kernels->decls().empty() ||
      kernels->hasExplicitTemplateArgs())
    return;
  const FunctionDecl* const first = (*kernels->decls_begin())->getUnderlyingDecl()->getAsFunction();
  if (first && isKernel(*first))
    diagnose(sema.Diags, kernels->getExprLoc(), Diag::SeveralKernels)
        << kernelName(*first) << (first->getDescribedFunctionTemplate() != nullptr);
}

} // namespace

void checkLaunch(Sema& sema, const Stmt& code) {
  if (const auto* call = dyn_cast<CallExpr>(&code))
    checkArrays(sema, *call);
  else if (const auto* failed = dyn_cast<RecoveryExpr>(&code))
    explainSeveralKernels(sema, *failed);
}

} // namespace kiln
