#include "plugin/SharedVariables.h"

#include "passes/ir/Annotations.h"
#include "plugin/Attributes.h"
#include "plugin/Diagnostics.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace kiln {
namespace {

constexpr int64_t dynamicSharedAlignment = 128;

bool isDynamicShared(const VarDecl& variable) {
  const auto* label = variable.getAttr<AsmLabelAttr>();
  return label && label->getLabel() == annotation::dynamicSharedSymbol;
}

/// Like a `float`, these hold nothing until they are assigned to; their zeros are a formality.
bool isValueType(const CXXRecordDecl& record) {
  return (record.isInStdNamespace() &&
          llvm::is_contained({"complex", "pair", "tuple"}, record.getName())) ||
         isKilnDecl(record, "view") || isKilnDecl(record, "dims");
}

/// Whether `code`, a construction or part of one, may give any member a value.
bool setsMembers(Sema& sema, const Stmt* code) {
  if (!code)
    return false;
  if (const auto* construction = dyn_cast<CXXConstructExpr>(code)) {
    CXXConstructorDecl* constructor = construction->getConstructor();
    if (constructor->isTrivial() || isValueType(*constructor->getParent()))
      return false;
    if (constructor->isImplicitlyInstantiable())
      sema.InstantiateFunctionDefinition(code->getBeginLoc(), constructor);
    const auto* definition = cast_or_null<CXXConstructorDecl>(constructor->getDefinition());
    return !definition || definition->getParent()->isDynamicClass() ||
           setsMembers(sema, definition->getBody()) ||
           llvm::any_of(definition->inits(), [&](const CXXCtorInitializer* member) {
             return !isa<CXXConstructExpr>(member->getInit()) ||
                    setsMembers(sema, member->getInit());
           });
  }
  return isa<CXXThisExpr>(code) ||
         llvm::any_of(code->children(), [&](const Stmt* part) { return setsMembers(sema, part); });
}

bool isZero(const APValue& value) {
  const auto all = [](unsigned count, auto part) {
    return llvm::all_of(llvm::seq(count), [&](unsigned i) { return isZero(part(i)); });
  };
  if (value.isStruct())
    return all(value.getStructNumBases(), [&](unsigned i) { return value.getStructBase(i); }) &&
           all(value.getStructNumFields(), [&](unsigned i) { return value.getStructField(i); });
  if (value.isArray())
    return all(value.getArrayInitializedElts(),
               [&](unsigned i) { return value.getArrayInitializedElt(i); }) &&
           (!value.hasArrayFiller() || isZero(value.getArrayFiller()));
  if (value.isUnion())
    return isZero(value.getUnionValue());
  return !value.hasValue() || (value.isInt() && value.getInt().isZero()) ||
         (value.isFloat() && value.getFloat().isZero()) ||
         (value.isComplexFloat() && value.getComplexFloatReal().isZero() &&
          value.getComplexFloatImag().isZero()) ||
         (value.isLValue() && value.isNullPointer());
}

/// As with those types, such zeros are taken for a formality. Any other value was meant.
bool setsOnlyZeros(const VarDecl& variable, const CXXConstructExpr& construction) {
  Expr::EvalResult result;
  return !construction.getConstructor()->getParent()->isDynamicClass() &&
         construction.EvaluateAsRValue(result, variable.getASTContext()) &&
         !result.HasSideEffects && isZero(result.Val);
}

} // namespace

void prepareSharedVariable(Sema& sema, VarDecl& variable) {
  if (variable.isInvalidDecl() || variable.isTemplated())
    return;
  const ASTContext& context = variable.getASTContext();
  const auto refuse = [&](Diag why) {
    return diagnose(context.getDiagnostics(), variable.getLocation(), why);
  };
  if (const int64_t alignment = context.getDeclAlign(&variable, /*ForAlignof=*/true).getQuantity();
      isDynamicShared(variable) && alignment > dynamicSharedAlignment)
    refuse(Diag::DynamicSharedAlignment) << &variable << alignment << dynamicSharedAlignment;
  if (!variable.hasInit())
    return;
  const auto* construction = dyn_cast<CXXConstructExpr>(variable.getInit()->IgnoreImplicit());
  const QualType element = context.getBaseElementType(variable.getType());
  if (!construction || construction->getParenOrBraceRange().isValid() ||
      variable.getInitStyle() != VarDecl::CallInit)
    refuse(Diag::SharedInitializer) << &variable;
  else if (variable.needsDestruction(context) != QualType::DK_none)
    refuse(Diag::SharedConstructor) << element << 1;
  else if (setsMembers(sema, construction) && !setsOnlyZeros(variable, *construction))
    refuse(Diag::SharedConstructor) << element << 0;
  variable.setInit(nullptr);
}

} // namespace kiln
