#include "plugin/DescribeKernel.h"

#include "passes/ir/Annotations.h"
#include "plugin/Attributes.h"
#include "plugin/CacheOperators.h"
#include "plugin/ConversionRules.h"
#include "plugin/DescribeReferences.h"
#include "plugin/DescribeType.h"
#include "plugin/Diagnostics.h"
#include "plugin/KernelTemplates.h"

#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace kiln {
namespace {

constexpr unsigned maxBlockThreads = 1024;
constexpr unsigned maxResidentBlocks = 32;

class KernelDescriber {
public:
  KernelDescriber(Sema& sema, const Interface& interface, const FunctionDecl& kernel)
      : sema(sema), interface(interface), kernel(kernel), references(sema) {}

  std::optional<DescribedKernel> run() {
    const DiagnosticErrorTrap errors(sema.Diags);
    core::kernel description;
    description.name = kernelName(kernel);
    description.location = locationOf(kernel);
    description.named = isInOverloadSet(kernel);
    description.internal = !kernel.isExternallyVisible();
    description.general_only = findAnnotation(kernel, annotation::noVariants) != nullptr;
    readLaunchBounds(description);
    readClusterDims(description);
    for (const ParmVarDecl* parameter : kernel.parameters())
      description.parameters.push_back(describe(*parameter));
    if (description.named) {
      description.mergeable =
          !description.internal && (kernel.isInlined() || kernel.isTemplateInstantiation());
      description.element_types = std::move(elementTypes);
      description.conversions = visibleConversionRules(sema, interface);
    }

    core::lay_out_parameter_block(description);
    if (description.block_bytes > core::max_parameter_block_bytes)
      diagnose(sema.Diags, placeOfParameters(), Diag::ParametersTooLarge)
          << &kernel << description.block_bytes << core::max_parameter_block_bytes;
    if (!errors.hasErrorOccurred())
      return DescribedKernel{description, references.references()};
    if (const SourceLocation use = kernel.getPointOfInstantiation();
        use.isValid() && use != kernel.getLocation())
      diagnose(sema.Diags, use, Diag::InstantiatedHere) << &kernel;
    return std::nullopt;
  }

private:
  /// The user wrote only the function object that one of Kiln's own kernels takes.
  SourceLocation placeOfParameters() const {
    if (isInKilnNamespace(kernel))
      for (const ParmVarDecl* parameter : kernel.parameters())
        if (const CXXRecordDecl* body =
                parameter->getType().getNonReferenceType()->getAsCXXRecordDecl();
            body && !isInKilnNamespace(*body))
          return body->getLocation();
    return kernel.getLocation();
  }

  core::parameter describe(const ParmVarDecl& parameter) {
    const SourceLocation where = parameter.getLocation();
    std::string name = parameter.getName().str();
    // The members of a pack share a name, and a parameter need not have one.
    if (name.empty() || llvm::count_if(kernel.parameters(), [&](const ParmVarDecl* other) {
                          return other->getName() == name;
                        }) > 1)
      name = (name.empty() ? "a" : name) + std::to_string(parameter.getFunctionScopeIndex());

    QualType type = parameter.getType();
    if (!type->isReferenceType())
      type = interface.argumentType(type.getUnqualifiedType(), where);
    if (type.isNull())
      return {};

    const TypeDescription described = describeType(
        sema, type, name, where,
        // A launch by name converts its arguments, and knows nothing of what they refer to.
        isInOverloadSet(kernel) ? References::Refused : References::Found);
    for (const TypeObjection& objection : described.objections) {
      const bool isPart = objection.where.isValid();
      diagnose(sema.Diags, isPart ? objection.where : where, Diag::BadParameter)
          << objection.path << objection.reason;
      if (isPart)
        diagnose(sema.Diags, where, Diag::ParameterHere) << &kernel;
    }
    if (!described.objections.empty())
      return {};

    for (const FoundReference& found : described.references)
      references.add(parameter.getFunctionScopeIndex(), found, where);

    core::result<core::parameter> result = core::describe_parameter(described.layout, name);
    if (!result) {
      diagnose(sema.Diags, where, Diag::BadParameter) << name << result.error().message;
      return {};
    }
    result->alignment = sema.Context.getTypeAlignInChars(type).getQuantity();
    result->cxx_name = sharedTypeName(sema.Context, type);
    result->is_restricted = type->isPointerType() && parameter.getType().isRestrictQualified();
    if (hasUsableDefault(kernel, parameter))
      result->default_value = 0; // the passes give it its place
    for (const core::element_type& element : described.elementTypes)
      if (!llvm::is_contained(elementTypes, element))
        elementTypes.push_back(element);
    readCacheOperators(parameter, type, *result);
    return *result;
  }

  unsigned readInteger(const Expr& argument, StringRef what, unsigned most) const {
    const std::optional<llvm::APSInt> value =
        argument.isValueDependent() ? std::nullopt : argument.getIntegerConstantExpr(sema.Context);
    if (value && value->isStrictlyPositive() && value->getLimitedValue() <= most)
      return value->getLimitedValue();
    diagnose(sema.Diags, argument.getExprLoc(), Diag::ArgumentOutOfRange) << what << 1 << most;
    return 0;
  }

  void readLaunchBounds(core::kernel& description) const {
    const AnnotateAttr* bounds = findAnnotation(kernel, annotation::launchBounds);
    if (!bounds)
      return;
    Expr* const* arguments = bounds->args_begin();
    description.max_threads = readInteger(*arguments[0], "the threads a block", maxBlockThreads);
    if (bounds->args_size() > 1)
      description.min_blocks =
          readInteger(*arguments[1], "the blocks a multiprocessor", maxResidentBlocks);
  }

  void readClusterDims(core::kernel& description) const {
    const AnnotateAttr* extents = findAnnotation(kernel, annotation::clusterDims);
    if (!extents)
      return;
    unsigned blocks = 1;
    for (const Expr* extent : extents->args()) {
      description.cluster_dims.push_back(
          readInteger(*extent, "a cluster's extent", core::max_cluster_blocks));
      blocks *= description.cluster_dims.back();
    }
    description.cluster_dims.resize(3, 1);
    if (blocks > core::max_cluster_blocks)
      diagnose(sema.Diags, extents->getLocation(), Diag::ArgumentOutOfRange)
          << "the number of a cluster's blocks" << 1 << core::max_cluster_blocks;
  }

  Sema& sema;
  const Interface& interface;
  const FunctionDecl& kernel;
  std::vector<core::element_type> elementTypes;
  ReferenceDescriber references;
};

} // namespace

std::string locationOf(const Decl& kernel) {
  const ASTContext& context = kernel.getASTContext();
  const PresumedLoc place = context.getSourceManager().getPresumedLoc(kernel.getLocation());
  SmallString<128> file(place.getFilename());
  context.getLangOpts().remapPathPrefix(file);
  return (file + ":" + Twine(place.getLine())).str();
}

std::string kernelName(const NamedDecl& kernel) {
  PrintingPolicy policy = kernel.getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  policy.SuppressInlineNamespace =
      llvm::to_underlying(PrintingPolicy::SuppressInlineNamespaceMode::All);
  policy.AnonymousTagLocations = false;
  std::string name;
  llvm::raw_string_ostream stream(name);
  kernel.printQualifiedName(stream, policy);
  return name;
}

bool checkKernelDeclaration(const FunctionDecl& kernel) {
  DiagnosticsEngine& engine = kernel.getASTContext().getDiagnostics();
  const DiagnosticErrorTrap errors(engine);
  const auto refuse = [&](Diag why) { return diagnose(engine, kernel.getLocation(), why); };

  const QualType result = kernel.getReturnType();
  if (const auto* method = dyn_cast<CXXMethodDecl>(&kernel); method && !method->isStatic())
    refuse(Diag::MemberKernel) << 0;
  else if (!result->isVoidType() && !result->isDependentType() && !result->isUndeducedType())
    refuse(Diag::KernelReturnsValue) << &kernel << result;
  if (kernel.isVariadic())
    refuse(Diag::VariadicKernel);
  if (kernel.isConsteval())
    refuse(Diag::ConstevalKernel);
  if (findAnnotation(kernel, annotation::kernel)->args_size() > 0 &&
      !kernel.getDescribedFunctionTemplate() && !kernel.getPrimaryTemplate())
    refuse(Diag::TypesWithoutTemplate) << &kernel;
  return !errors.hasErrorOccurred();
}

bool hasUsableDefault(const FunctionDecl& kernel, const ParmVarDecl& parameter) {
  const unsigned position = parameter.getFunctionScopeIndex();
  return kernel.getMostRecentDecl()->getParamDecl(position)->hasDefaultArg() &&
         isInOverloadSet(kernel);
}

std::optional<core::parameter> describeArgument(Sema& sema, QualType type, StringRef name,
                                                SourceLocation call) {
  const TypeDescription described = describeType(sema, type, name, call);
  for (const TypeObjection& objection : described.objections)
    diagnose(sema.Diags, call, Diag::BadParameter) << objection.path << objection.reason;
  if (!described.objections.empty())
    return std::nullopt;
  const core::result<core::parameter> result = core::describe_parameter(described.layout, name);
  if (result)
    return *result;
  diagnose(sema.Diags, call, Diag::BadParameter) << name << result.error().message;
  return std::nullopt;
}

std::optional<DescribedKernel> describeKernel(Sema& sema, const Interface& interface,
                                              const FunctionDecl& kernel) {
  return KernelDescriber(sema, interface, kernel).run();
}

} // namespace kiln
