#include "plugin/OpenTemplates.h"

#include "core/ufunc/ufunc.hpp"
#include "passes/ir/Annotations.h"
#include "plugin/Attributes.h"
#include "plugin/DeduceRequest.h"
#include "plugin/DescribeKernel.h"
#include "plugin/Diagnostics.h"
#include "plugin/Interface.h"
#include "plugin/KernelTemplates.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/Template.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace clang;
namespace json = llvm::json;

namespace kiln {
namespace {

/// All of a kernel's parameters, or a loop's without its outputs.
ArrayRef<ParmVarDecl*> inputsOf(const FunctionDecl& function) {
  if (const AnnotateAttr* tag = findAnnotation(function, annotation::guvectorize)) {
    const core::result<core::core_layout> layout = core::parse_core_layout(
        cast<clang::StringLiteral>((*tag->args_begin())->IgnoreParenImpCasts())->getString());
    return layout ? function.parameters().take_front(layout->inputs) : function.parameters();
  }
  return function.parameters().take_while([](const ParmVarDecl* parameter) {
    const auto* reference = parameter->getType()->getAs<LValueReferenceType>();
    return !reference || reference->getPointeeType().isConstQualified();
  });
}

/// The same text for `T` and for `view<const T, 2>`. It is empty if no template argument matters.
std::string elementOf(const ParmVarDecl& parameter) {
  QualType type = deducedTypeOf(parameter).getCanonicalType();
  if (!type->isDependentType())
    return "";
  if (const auto* instance = type->getAs<TemplateSpecializationType>())
    if (const TemplateDecl* name = instance->getTemplateName().getAsTemplateDecl();
        name && isKilnDecl(*name, "view"))
      type = instance->template_arguments().front().getAsType();
  return type.getUnqualifiedType().getAsString();
}

json::Object describe(const FunctionTemplateDecl& pattern) {
  const FunctionDecl& function = *pattern.getTemplatedDecl();
  const PrintingPolicy& policy = pattern.getASTContext().getPrintingPolicy();
  json::Array fixable;
  for (const NamedDecl* parameter : *pattern.getTemplateParameters()) {
    const auto* value = dyn_cast<NonTypeTemplateParmDecl>(parameter);
    const std::string type = value ? value->getType().getCanonicalType().getAsString(policy) : "";
    fixable.push_back(json::Object{
        {"name", parameter->getName()}, {"type", type}, {"is_pack", parameter->isParameterPack()}});
  }
  json::Array inputs;
  for (const ParmVarDecl* parameter : inputsOf(function))
    inputs.push_back(json::Object{{"name", parameter->getName()},
                                  {"type", parameter->getType().getAsString(policy)},
                                  {"element", elementOf(*parameter)},
                                  {"has_default", parameter->hasDefaultArg()},
                                  {"is_pack", parameter->isParameterPack()}});
  const bool hasCores = findAnnotation(function, annotation::guvectorize) != nullptr;
  return json::Object{{"name", kernelName(function)},
                      {"tag", isKernel(function) ? "kernel"
                              : hasCores         ? "guvectorize"
                                                 : "vectorize"},
                      {"template_parameters", std::move(fixable)},
                      {"inputs", std::move(inputs)}};
}

void emitString(Sema& sema, StringRef symbol, StringRef text) {
  ASTContext& context = sema.Context;
  const SourceManager& sources = context.getSourceManager();
  const SourceLocation where = sources.getLocForStartOfFile(sources.getMainFileID());
  const QualType type = context.getStringLiteralArrayType(context.CharTy, text.size());
  VarDecl* variable = VarDecl::Create(context, context.getTranslationUnitDecl(), where, where,
                                      &context.Idents.get(symbol), type,
                                      context.getTrivialTypeSourceInfo(type), SC_Extern);
  variable->setInit(clang::StringLiteral::Create(context, text, StringLiteralKind::Ordinary,
                                                 /*Pascal=*/false, type, where));
  variable->addAttr(VisibilityAttr::CreateImplicit(context, VisibilityAttr::Default));
  sema.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(variable));
}

/// A launch ranks instances by their parameters, so it could not tell these two apart.
bool hides(Sema& sema, const FunctionDecl& instance, const FunctionDecl& other) {
  FunctionTemplateDecl* pattern = instance.getPrimaryTemplate();
  return &instance != &other &&
         llvm::equal(instance.parameters(), other.parameters(),
                     [](const ParmVarDecl* a, const ParmVarDecl* b) {
                       return ASTContext::hasSameType(deducedTypeOf(*a), deducedTypeOf(*b));
                     }) &&
         sema.getMoreSpecializedTemplate(pattern, other.getPrimaryTemplate(),
                                         instance.getLocation(), TPOC_Call,
                                         instance.getNumParams()) == pattern;
}

} // namespace

void OpenTemplates::visit(FunctionDecl& function) {
  FunctionTemplateDecl* pattern = function.getDescribedFunctionTemplate();
  if (!pattern || !function.doesThisDeclarationHaveABody())
    return;
  const bool isTagged = isKernel(function) || findAnnotation(function, annotation::vectorize) ||
                        findAnnotation(function, annotation::guvectorize);
  if (isTagged && !listsTypes(*pattern) && !isInKilnNamespace(function))
    patterns.insert(pattern);
}

void OpenTemplates::visit(const VarDecl& variable) {
  if (!variable.hasAttrs())
    return;
  if (const AnnotateAttr* request = findAnnotation(variable, "kiln.request");
      request && request->args_size() > 0)
    requests.push_back(request);
  else if ((findAnnotation(variable, annotation::device) ||
            findAnnotation(variable, annotation::constant)) &&
           !variable.getType().isConstant(variable.getASTContext()) && !isInKilnNamespace(variable))
    deviceVariable = &variable;
}

std::vector<std::string> OpenTemplates::instantiateRequested(Sema& sema) {
  std::vector<std::string> refusals;
  for (const AnnotateAttr* request : requests) {
    const ArrayRef<Expr*> words(request->args_begin(), request->args_end());
    const uint64_t position = words.front()->EvaluateKnownConstInt(sema.Context).getZExtValue();
    if (position >= patterns.size())
      continue;
    llvm::Expected<FunctionDecl*> instance =
        deduceRequest(sema, *patterns[position], words.drop_front());
    if (instance)
      instances.insert(*instance);
    else
      refusals.push_back(toString(instance.takeError()));
  }
  const SmallVector<FunctionDecl*> fitting = llvm::to_vector(instances);
  instances.remove_if([&](FunctionDecl* instance) {
    return llvm::any_of(fitting,
                        [&](FunctionDecl* other) { return hides(sema, *other, *instance); });
  });
  for (FunctionDecl* instance : instances) {
    const SourceLocation where = instance->getLocation();
    instance->setTemplateSpecializationKind(TSK_ExplicitInstantiationDefinition, where);
    if (instance->isDefined())
      sema.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(instance));
    else
      sema.InstantiateFunctionDefinition(where, instance);
  }
  finishInstantiations(sema);
  if (deviceVariable && !instances.empty())
    diagnose(sema.Diags, deviceVariable->getLocation(), Diag::VariableBesideOpenTemplate)
        << deviceVariable << instances.front()->getPrimaryTemplate();
  return refusals;
}

void OpenTemplates::answer(Sema& sema) {
  if (!sema.PP.isMacroDefined("__KILN_OPEN_TEMPLATES") || sema.Diags.hasErrorOccurred())
    return;
  json::Array listed;
  for (const FunctionTemplateDecl* pattern : patterns)
    listed.push_back(describe(*pattern));
  const json::Value whole =
      json::Object{{"templates", std::move(listed)}, {"refusals", instantiateRequested(sema)}};
  emitString(sema, "kiln_open_templates", llvm::formatv("{0}", whole).str());
}

} // namespace kiln
