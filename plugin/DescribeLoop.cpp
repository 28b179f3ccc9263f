#include "plugin/DescribeLoop.h"

#include "core/types/scalar.hpp"
#include "core/ufunc/ufunc.hpp"
#include "passes/ir/Annotations.h"
#include "plugin/Attributes.h"
#include "plugin/DescribeType.h"
#include "plugin/Diagnostics.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace kiln {
namespace {

bool isOutputReference(QualType type) {
  return type->isLValueReferenceType() && !type->getPointeeType().isConstQualified();
}

const ClassTemplateSpecializationDecl* asSpecialization(QualType type) {
  return dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
}

const ClassTemplateSpecializationDecl* asView(QualType type) {
  const auto* view = asSpecialization(type);
  return view && isKilnDecl(*view, "view") ? view : nullptr;
}

/// The members of a `std::pair` or of a `std::tuple` of several; else `result` itself.
SmallVector<QualType> outputsIn(QualType result) {
  const auto* record = asSpecialization(result);
  if (!record || !record->isInStdNamespace() ||
      !llvm::is_contained({"pair", "tuple"}, record->getName()))
    return {result};
  ArrayRef<TemplateArgument> members = record->getTemplateArgs().asArray();
  if (record->getName() == "tuple")
    members = members[0].getPackAsArray();
  if (members.size() < 2)
    return {result};
  return llvm::map_to_vector(members,
                             [](const TemplateArgument& each) { return each.getAsType(); });
}

class LoopDescriber {
public:
  LoopDescriber(Sema& sema, const FunctionDecl& function) : sema(sema), function(function) {}

  std::optional<Loop> run() {
    const AnnotateAttr* elementwise = findAnnotation(function, annotation::vectorize);
    const AnnotateAttr* general = findAnnotation(function, annotation::guvectorize);
    loop.part.internal = !function.isExternallyVisible();
    const bool isDescribed =
        checkDeclaration(elementwise && general) &&
        (general ? readGufunc(**general->args_begin()) : readUfunc() && readOptions(*elementwise));
    return isDescribed ? std::optional(loop) : std::nullopt;
  }

private:
  bool refuse(const Twine& why, SourceLocation where = {}) const {
    diagnose(sema.Diags, where.isValid() ? where : function.getLocation(), Diag::BadLoop)
        << &function << why.str();
    return false;
  }

  bool checkDeclaration(bool hasBothTags) const {
    if (hasBothTags || isKernel(function))
      return refuse("'kiln::kernel', 'kiln::vectorize' and 'kiln::guvectorize' exclude each other");
    if (const auto* method = dyn_cast<CXXMethodDecl>(&function); method && !method->isStatic())
      return refuse("it is a lambda or a non-static member function");
    const AnnotateAttr* tag = findAnnotation(function, annotation::vectorize);
    if (!function.getPrimaryTemplate() &&
        llvm::any_of((tag ? tag : findAnnotation(function, annotation::guvectorize))->args(),
                     [](const Expr* argument) { return !typesIn(*argument).empty(); }))
      return refuse("'kiln::types' instantiates a template, but it is not one");
    if (function.isVariadic() || function.isConsteval())
      return refuse(function.isVariadic() ? "it takes '...'" : "it is consteval");
    return true;
  }

  /// `type` is an element, or a view if `allowsView`.
  bool addOperand(QualType type, const Twine& name, SourceLocation where, bool allowsView) {
    if (loop.operands.size() == core::max_loop_operands)
      return refuse("it has more than " + Twine(core::max_loop_operands) + " inputs and outputs");
    type = type.getNonReferenceType().getCanonicalType().getUnqualifiedType();
    const auto* view = asView(type);
    if (view && !allowsView)
      return refuse(name + " is a view; a function of arrays needs 'kiln::guvectorize'", where);
    const QualType element = view ? view->getTemplateArgs()[0].getAsType() : type;
    if (element->isPointerType() || element->isArrayType() || element->isVoidType() ||
        element.isDestructedType())
      return refuse(name + " has the type '" + element.getAsString(sema.getPrintingPolicy()) +
                        "', but an element is a number, a time, an enum or a plain struct",
                    where);
    const SourceLocation use = where.isValid() ? where : function.getLocation();
    const TypeDescription described = view ? describeType(sema, type, name.str(), use)
                                           : describeElementType(sema, type, name.str(), use);
    if (!described.objections.empty())
      return refuse(name + ": " + described.objections.front().reason, where);
    loop.operands.push_back(type);
    loop.elements.push_back(view ? described.layout.type.element() : described.layout.type);
    loop.part.types.push_back(described.layout.type.spelling());
    loop.part.alignments.push_back(sema.Context.getTypeAlignInChars(element).getQuantity());
    return true;
  }

  static std::string nameOf(const ParmVarDecl& parameter) {
    return "parameter " + std::to_string(parameter.getFunctionScopeIndex() + 1);
  }

  bool addParameter(const ParmVarDecl& parameter, bool allowsView) {
    if (parameter.getType()->isRValueReferenceType())
      return refuse(nameOf(parameter) + " is an rvalue reference", parameter.getLocation());
    return addOperand(parameter.getType(), nameOf(parameter), parameter.getLocation(), allowsView);
  }

  bool readUfunc() {
    const QualType result = function.getReturnType();
    for (const ParmVarDecl* parameter : function.parameters()) {
      const bool isOutput = isOutputReference(parameter->getType());
      if (isOutput && !result->isVoidType())
        return refuse("its outputs are either its result or its last parameters, not both",
                      parameter->getLocation());
      if (!isOutput && loop.part.inputs++ != loop.operands.size())
        return refuse("an input follows an output", parameter->getLocation());
      if (!addParameter(*parameter, /*allowsView=*/false))
        return false;
    }
    if (!result->isVoidType())
      for (const QualType output : outputsIn(result.getNonReferenceType()))
        if (!addOperand(output, "its result", {}, /*allowsView=*/false))
          return false;
    if (loop.part.inputs == 0)
      return refuse("it has no input");
    return loop.operands.size() > loop.part.inputs ||
           refuse("it has no output; return a value, or take a reference");
  }

  bool readOptions(const AnnotateAttr& attribute) {
    for (const Expr* option : attribute.args()) {
      if (!typesIn(*option).empty())
        continue;
      if (loop.part.inputs != 2 || loop.elements.size() != 3 || !llvm::all_equal(loop.operands))
        // Of a template's loops, only some may be able to reduce.
        return function.getPrimaryTemplate() ||
               refuse("only a function of the form T(T, T) can reduce", option->getExprLoc());
      loop.isReorderable = true;
      if (hasKilnType(*option, "identity_value") && !readIdentity(*option))
        return false;
    }
    return true;
  }

  bool readIdentity(const Expr& option) {
    Expr::EvalResult evaluated;
    if (option.isValueDependent() || !option.EvaluateAsRValue(evaluated, sema.Context))
      return refuse("its identity is not a constant", option.getExprLoc());
    const APValue& value = evaluated.Val.getStructField(0);
    const double real = value.isFloat() ? value.getFloat().convertToDouble() : 0;
    const llvm::APSInt whole = value.isInt() ? value.getInt().extOrTrunc(128) : llvm::APSInt(128);
    const core::type given = value.isFloat() ? core::type(core::type_kind::float64)
                                             : *core::type::integer(128, whole.isSigned());
    loop.part.identity.resize(2);
    const std::optional<core::failure> refusal = core::convert_scalar(
        given, value.isFloat() ? static_cast<const void*>(&real) : whole.getRawData(),
        loop.elements[0], loop.part.identity.data());
    return !refusal ||
           refuse("its identity does not fit: " + refusal->message, option.getExprLoc());
  }

  bool readGufunc(const Expr& text) {
    const core::result<core::core_layout> layout = core::parse_core_layout(
        cast<clang::StringLiteral>(text.IgnoreParenImpCasts())->getString());
    if (!layout)
      return refuse(layout.error().message, text.getExprLoc());
    if (!function.getReturnType()->isVoidType())
      return refuse("a gufunc returns void, and takes its outputs as its last parameters");
    if (layout->operands.size() != function.getNumParams())
      return refuse("its layout has " + Twine(layout->operands.size()) + " operands, but it has " +
                        Twine(function.getNumParams()) + " parameters",
                    text.getExprLoc());
    loop.part.layout = layout->text;
    loop.part.inputs = layout->inputs;
    return llvm::all_of(function.parameters(), [&](const ParmVarDecl* parameter) {
      const unsigned position = parameter->getFunctionScopeIndex();
      return addParameter(*parameter, /*allowsView=*/true) &&
             checkCore(*parameter, layout->operands[position].size(), position < layout->inputs);
    });
  }

  bool checkCore(const ParmVarDecl& parameter, size_t wantedRank, bool isInput) {
    const auto misfit = [&](const Twine& why) {
      return refuse(nameOf(parameter) + " " + why, parameter.getLocation());
    };
    const auto* view = asView(loop.operands.back());
    const uint64_t rank = view ? view->getTemplateArgs()[1].getAsIntegral().getZExtValue() : 0;
    if (rank != wantedRank)
      return misfit("has rank " + Twine(rank) + ", but the layout gives it rank " +
                    Twine(wantedRank));
    if (rank > core::max_core_rank)
      return misfit("has more than " + Twine(core::max_core_rank) + " core dimensions");
    if (view && isOutputReference(parameter.getType()))
      return misfit("is a reference to a view; take the view by value");
    if (view)
      return isInput || !view->getTemplateArgs()[0].getAsType().isConstQualified() ||
             misfit("is an output, so its elements cannot be const");
    if (isInput)
      loop.operands.back().addConst();
    return isInput != isOutputReference(parameter.getType()) ||
           misfit(isInput ? "is a scalar input; take it by value"
                          : "is a scalar output; take it as 'T&'");
  }

  Sema& sema;
  const FunctionDecl& function;
  Loop loop;
};

} // namespace

std::optional<Loop> describeLoop(Sema& sema, const FunctionDecl& function) {
  return LoopDescriber(sema, function).run();
}

} // namespace kiln
