// Each attribute becomes an annotation, which Clang then carries through templates, redeclarations
// and precompiled headers. What needs the whole declaration is checked later, by its user.
#include "plugin/Attributes.h"

#include "passes/ir/Annotations.h"
#include "plugin/CacheOperators.h"
#include "plugin/DeviceFunctions.h"
#include "plugin/Diagnostics.h"

#include "clang/AST/ASTLambda.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Sema/EnterExpressionEvaluationContext.h"
#include "clang/Sema/ParsedAttr.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace kiln {
namespace {

/// The parser cannot know what a plugin's attribute takes, and leaves a lone name as an identifier.
ExprResult expressionFor(Sema& sema, const ParsedAttr& parsed, unsigned position) {
  if (parsed.isArgExpr(position))
    return parsed.getArgAsExpr(position);
  const IdentifierLoc& written = *parsed.getArgAsIdent(position);
  UnqualifiedId name;
  name.setIdentifier(written.getIdentifierInfo(), written.getLoc());
  CXXScopeSpec unqualified;
  const EnterExpressionEvaluationContext constant(
      sema, Sema::ExpressionEvaluationContext::ConstantEvaluated);
  return sema.ActOnConstantExpression(
      sema.ActOnIdExpression(sema.getCurScope(), unqualified, /*TemplateKWLoc=*/{}, name,
                             /*HasTrailingLParen=*/false, /*IsAddressOfOperand=*/false));
}

/// Nothing after an error, which has been reported.
std::optional<SmallVector<Expr*>> argumentsOf(Sema& sema, const ParsedAttr& parsed) {
  SmallVector<Expr*> arguments;
  for (unsigned position = 0; position < parsed.getNumArgs(); ++position) {
    const ExprResult argument = expressionFor(sema, parsed, position);
    if (!argument.isUsable() || argument.get()->containsErrors() ||
        sema.DiagnoseUnexpandedParameterPack(argument.get()))
      return std::nullopt;
    arguments.push_back(argument.get());
  }
  return arguments;
}

class KilnAttribute : public ParsedAttrInfo {
public:
  AttrHandling handleDeclAttribute(Sema& sema, Decl* decl, const ParsedAttr& parsed) const final {
    if (!parsed.hasScope() && !parsed.isGNUAttribute()) {
      sema.DiagnoseUnknownAttribute(parsed);
      return AttributeNotApplied;
    }
    if (!isSubject(*decl)) {
      diagnose(sema.Diags, parsed.getLoc(), Diag::Misplaced) << name() << subjects;
      return AttributeNotApplied;
    }
    std::optional<SmallVector<Expr*>> arguments = argumentsOf(sema, parsed);
    if (!arguments || !check(sema, *decl, parsed, *arguments) ||
        !sema.ConstantFoldAttrArgs(parsed, *arguments))
      return AttributeNotApplied;
    decl->addAttr(AnnotateAttr::Create(sema.Context, annotation, arguments->data(),
                                       arguments->size(), parsed.getRange()));
    finish(*decl, *arguments);
    return AttributeApplied;
  }

protected:
  /// `subjects` completes "applies only to ...".
  KilnAttribute(StringRef annotation, StringRef subjects, unsigned required, unsigned optional)
      : annotation(annotation), subjects(subjects), scopedName(("kiln::" + name()).str()),
        gnuName(("kiln_detail_" + name()).str()),
        // Clang silently drops the arguments unless it also knows the name without its scope.
        spellings{{ParsedAttr::AS_CXX11, scopedName.c_str()},
                  {ParsedAttr::AS_CXX11, scopedName.c_str() + std::strlen("kiln::")},
                  {ParsedAttr::AS_GNU, gnuName.c_str()}} {
    NumArgs = required;
    OptArgs = optional;
    Spellings = spellings;
  }

  virtual bool isSubject(const Decl& decl) const = 0;
  virtual bool check(Sema& /*sema*/, const Decl& /*decl*/, const ParsedAttr& /*parsed*/,
                     ArrayRef<Expr*> /*arguments*/) const {
    return true;
  }
  virtual void finish(Decl& /*decl*/, ArrayRef<Expr*> /*arguments*/) const {}

private:
  StringRef name() const { return annotation.drop_front(annotation::prefix.size()); }

  StringRef annotation;
  StringRef subjects;
  std::string scopedName;
  std::string gnuName; ///< for <kiln/cuda.hpp>, whose qualifiers may follow `static`
  Spelling spellings[3];
};

struct KernelAttribute final : KilnAttribute {
  static constexpr unsigned anyNumber = 15;
  KernelAttribute() : KilnAttribute(annotation::kernel, "functions", 0, anyNumber) {}

  bool isSubject(const Decl& decl) const override { return isa<FunctionDecl>(decl); }

  bool check(Sema& sema, const Decl& decl, const ParsedAttr& parsed,
             ArrayRef<Expr*> arguments) const override {
    const auto& function = cast<FunctionDecl>(decl);
    const auto refuse = [&](Diag why) { return diagnose(sema.Diags, parsed.getLoc(), why); };
    if (const auto* method = dyn_cast<CXXMethodDecl>(&function);
        method && isLambdaCallOperator(method)) {
      refuse(Diag::MemberKernel) << 1;
      return false;
    }
    const auto* stray = llvm::find_if(arguments, [](const Expr* argument) {
      return !argument->isTypeDependent() && typesIn(*argument).empty();
    });
    if (stray != arguments.end())
      diagnose(sema.Diags, (*stray)->getExprLoc(), Diag::NotATypeList);
    return stray == arguments.end();
  }
};

class LoopAttribute : public KilnAttribute {
protected:
  LoopAttribute(StringRef annotation, bool hasLayout)
      : KilnAttribute(annotation, "functions", hasLayout, KernelAttribute::anyNumber - 1),
        hasLayout(hasLayout) {}

private:
  bool isSubject(const Decl& decl) const override {
    const auto* method = dyn_cast<CXXMethodDecl>(&decl);
    return isa<FunctionDecl>(decl) && !(method && isLambdaCallOperator(method));
  }

  bool check(Sema& sema, const Decl& /*decl*/, const ParsedAttr& parsed,
             ArrayRef<Expr*> arguments) const override {
    const auto isLayout = [](const Expr* argument) {
      const auto* text = dyn_cast<clang::StringLiteral>(argument);
      return text && text->isOrdinary();
    };
    const auto isTypeList = [](const Expr* argument) { return !typesIn(*argument).empty(); };
    const auto isOption = [&](const Expr* argument) {
      return !hasLayout &&
             (argument->isTypeDependent() || hasKilnType(*argument, "identity_value") ||
              hasKilnType(*argument, "reorderable_tag"));
    };
    if (!hasLayout || (!arguments.empty() && isLayout(arguments.consume_front()))) {
      const ArrayRef options = arguments.drop_while(isTypeList);
      if (options.size() <= 2 && llvm::all_of(options, isOption))
        return true;
    }
    diagnose(sema.Diags, parsed.getLoc(), Diag::BadLoopArgument) << hasLayout;
    return false;
  }

  bool hasLayout;
};

struct VectorizeAttribute final : LoopAttribute {
  VectorizeAttribute() : LoopAttribute(annotation::vectorize, /*hasLayout=*/false) {}
};

struct GuvectorizeAttribute final : LoopAttribute {
  GuvectorizeAttribute() : LoopAttribute(annotation::guvectorize, /*hasLayout=*/true) {}
};

struct SharedAttribute final : KilnAttribute {
  SharedAttribute()
      : KilnAttribute(annotation::shared, "static variables that are not const or thread_local", 0,
                      0) {}

  bool isSubject(const Decl& decl) const override {
    const auto* variable = dyn_cast<VarDecl>(&decl);
    return variable && variable->getStorageDuration() == SD_Static &&
           !variable->getType()->isReferenceType() &&
           !decl.getASTContext().getBaseElementType(variable->getType()).isConstQualified();
  }
};

struct CooperativeAttribute final : KilnAttribute {
  CooperativeAttribute() : KilnAttribute(annotation::cooperative, "functions", 0, 0) {}

  bool isSubject(const Decl& decl) const override { return isa<FunctionDecl>(decl); }
};

struct NoVariantsAttribute final : KilnAttribute {
  NoVariantsAttribute() : KilnAttribute(annotation::noVariants, "kernels", 0, 0) {}

  bool isSubject(const Decl& decl) const override { return isa<FunctionDecl>(decl); }
};

struct LaunchBoundsAttribute final : KilnAttribute {
  LaunchBoundsAttribute() : KilnAttribute(annotation::launchBounds, "kernels", 1, 1) {}

  bool isSubject(const Decl& decl) const override { return isa<FunctionDecl>(decl); }
};

struct ClusterDimsAttribute final : KilnAttribute {
  ClusterDimsAttribute() : KilnAttribute(annotation::clusterDims, "kernels", 1, 2) {}

  bool isSubject(const Decl& decl) const override { return isa<FunctionDecl>(decl); }
};

bool isStaticObject(const Decl& decl) {
  const auto* variable = dyn_cast<VarDecl>(&decl);
  return variable && variable->getStorageDuration() == SD_Static &&
         !variable->getType()->isReferenceType();
}

struct DeviceAttribute final : KilnAttribute {
  DeviceAttribute() : KilnAttribute(annotation::device, "functions and static variables", 0, 1) {}

  bool isSubject(const Decl& decl) const override {
    return isa<FunctionDecl>(decl) || isStaticObject(decl);
  }

  bool check(Sema& sema, const Decl& decl, const ParsedAttr& parsed,
             ArrayRef<Expr*> arguments) const override {
    if (arguments.empty() || (isa<FunctionDecl>(decl) && !conventionNamedBy(*arguments[0]).empty()))
      return true;
    diagnose(sema.Diags, parsed.getLoc(), Diag::UnknownConvention);
    return false;
  }

  void finish(Decl& decl, ArrayRef<Expr*> arguments) const override {
    // A convention's adapter takes the function's plain name.
    if (const auto* function = dyn_cast<FunctionDecl>(&decl);
        function && (!arguments.empty() || passesObjects(*function)))
      decl.addAttr(AnnotateAttr::CreateImplicit(decl.getASTContext(), annotation::hostConvention,
                                                nullptr, 0, decl.getLocation()));
    if (const auto* function = dyn_cast<FunctionDecl>(&decl);
        function && function->getDeclContext()->isExternCContext() &&
        function->getDeclContext()->getEnclosingNamespaceContext()->isNamespace())
      decl.addAttr(AnnotateAttr::CreateImplicit(decl.getASTContext(),
                                                annotation::qualifiedName.str() +
                                                    function->getQualifiedNameAsString(),
                                                nullptr, 0, decl.getLocation()));
  }
};

struct ConstantAttribute final : KilnAttribute {
  ConstantAttribute() : KilnAttribute(annotation::constant, "static variables", 0, 0) {}

  bool isSubject(const Decl& decl) const override { return isStaticObject(decl); }
};

struct FastMathAttribute final : KilnAttribute {
  FastMathAttribute() : KilnAttribute(annotation::fastMath, "functions", 0, 0) {}

  bool isSubject(const Decl& decl) const override { return isa<FunctionDecl>(decl); }
};

struct MaxRegistersAttribute final : KilnAttribute {
  MaxRegistersAttribute() : KilnAttribute(annotation::maxRegisters, "functions", 1, 0) {}

  bool isSubject(const Decl& decl) const override { return isa<FunctionDecl>(decl); }
};

class CacheAttribute : public KilnAttribute {
protected:
  CacheAttribute(StringRef annotation, std::initializer_list<StringRef> operators)
      : KilnAttribute(annotation, cacheOperatorSubjects, 1, 0), operators(operators) {}

private:
  bool isSubject(const Decl& decl) const override {
    return isa<ParmVarDecl, FieldDecl>(decl) &&
           takesCacheOperator(decl.getASTContext(), cast<ValueDecl>(decl).getType());
  }

  bool check(Sema& sema, const Decl& /*decl*/, const ParsedAttr& parsed,
             ArrayRef<Expr*> arguments) const override {
    const auto* name = arguments.empty() ? nullptr : dyn_cast<clang::StringLiteral>(arguments[0]);
    if (name && name->isOrdinary() && arguments.size() == 1 &&
        llvm::is_contained(operators, name->getString()))
      return true;
    diagnose(sema.Diags, parsed.getLoc(), Diag::UnknownCacheOperator)
        << parsed.getAttrName()->getName() << llvm::join(operators, "\", \"");
    return false;
  }

  SmallVector<StringRef> operators;
};

struct LoadAttribute final : CacheAttribute {
  LoadAttribute() : CacheAttribute(annotation::load, {"ca", "cg", "cs", "lu", "cv"}) {}
};

struct StoreAttribute final : CacheAttribute {
  StoreAttribute() : CacheAttribute(annotation::store, {"wb", "cg", "cs", "wt"}) {}
};

const ParsedAttrInfoRegistry::Add<DeviceAttribute> deviceEntry("kiln::device", "");
const ParsedAttrInfoRegistry::Add<ConstantAttribute> constantEntry("kiln::constant", "");
const ParsedAttrInfoRegistry::Add<FastMathAttribute> fastMathEntry("kiln::fastmath", "");
const ParsedAttrInfoRegistry::Add<MaxRegistersAttribute> registersEntry("kiln::max_registers", "");
const ParsedAttrInfoRegistry::Add<LoadAttribute> loadEntry("kiln::load", "");
const ParsedAttrInfoRegistry::Add<StoreAttribute> storeEntry("kiln::store", "");
const ParsedAttrInfoRegistry::Add<KernelAttribute> kernelEntry("kiln::kernel", "");
const ParsedAttrInfoRegistry::Add<VectorizeAttribute> vectorizeEntry("kiln::vectorize", "");
const ParsedAttrInfoRegistry::Add<GuvectorizeAttribute> guvectorizeEntry("kiln::guvectorize", "");
const ParsedAttrInfoRegistry::Add<SharedAttribute> sharedEntry("kiln::shared", "");
const ParsedAttrInfoRegistry::Add<CooperativeAttribute> cooperativeEntry("kiln::cooperative", "");
const ParsedAttrInfoRegistry::Add<NoVariantsAttribute> noVariantsEntry("kiln::no_variants", "");
const ParsedAttrInfoRegistry::Add<LaunchBoundsAttribute> boundsEntry("kiln::launch_bounds", "");
const ParsedAttrInfoRegistry::Add<ClusterDimsAttribute> clusterEntry("kiln::cluster_dims", "");

} // namespace

const AnnotateAttr* findAnnotation(const Decl& decl, StringRef name) {
  const AnnotateAttr* found = nullptr;
  for (const AnnotateAttr* attribute : decl.getMostRecentDecl()->specific_attrs<AnnotateAttr>())
    if (attribute->getAnnotation() == name &&
        (!found || attribute->args_size() >= found->args_size()))
      found = attribute;
  if (const auto* function = dyn_cast<FunctionDecl>(&decl); !found && function)
    if (const FunctionTemplateDecl* primary = function->getPrimaryTemplate())
      return findAnnotation(*primary->getTemplatedDecl(), name);
  return found;
}

bool isKernel(const FunctionDecl& function) {
  return findAnnotation(function, annotation::kernel) != nullptr;
}

ArrayRef<TemplateArgument> typesIn(const Expr& argument) {
  const auto* list =
      dyn_cast_or_null<ClassTemplateSpecializationDecl>(argument.getType()->getAsCXXRecordDecl());
  if (!list || !isKilnDecl(*list, "type_list"))
    return {};
  return list->getTemplateArgs()[0].getPackAsArray();
}

bool hasKilnType(const Expr& argument, StringRef name) {
  const CXXRecordDecl* record = argument.getType()->getAsCXXRecordDecl();
  return record && isKilnDecl(*record, name);
}

bool isKilnDecl(const NamedDecl& decl, StringRef name) {
  return decl.getIdentifier() && decl.getName() == name && isInKilnNamespace(decl);
}

bool isInKilnNamespace(const Decl& decl) {
  const NamespaceDecl* outermost = nullptr;
  for (const DeclContext* scope = decl.getDeclContext(); scope; scope = scope->getParent())
    if (const auto* space = dyn_cast<NamespaceDecl>(scope))
      outermost = space;
  return outermost && outermost->getName() == "kiln";
}

} // namespace kiln
