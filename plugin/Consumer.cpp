#include "plugin/Consumer.h"

#include "passes/ir/Annotations.h"
#include "plugin/Attributes.h"
#include "plugin/CacheOperators.h"
#include "plugin/CodeWalk.h"
#include "plugin/DescribeKernel.h"
#include "plugin/DeviceFunctions.h"
#include "plugin/DeviceTags.h"
#include "plugin/Diagnostics.h"
#include "plugin/KernelEnd.h"
#include "plugin/KernelTemplates.h"
#include "plugin/LaunchMistakes.h"
#include "plugin/NamedOperations.h"
#include "plugin/SharedVariables.h"

#include "clang/AST/DeclFriend.h"
#include "clang/AST/Mangle.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace kiln {
namespace {

void annotate(FunctionDecl& function, const Twine& text) {
  // Clang reads the annotations of whichever declaration it saw last.
  for (FunctionDecl* declaration : function.redecls())
    declaration->addAttr(AnnotateAttr::CreateImplicit(function.getASTContext(), text.str(), nullptr,
                                                      0, function.getLocation()));
}

/// In the IR these look like any other variable that the host may change.
bool isImmutableWithDynamicSetUp(const VarDecl& variable) {
  const ASTContext& context = variable.getASTContext();
  QualType type = variable.getType();
  return variable.hasGlobalStorage() && variable.hasInit() && !variable.isTemplated() &&
         variable.getTLSKind() == VarDecl::TLS_None &&
         !context.getBaseElementType(type).isVolatileQualified() &&
         type.isConstantStorage(context, /*ExcludeCtor=*/true, /*ExcludeDtor=*/true) &&
         (!variable.hasConstantInitialization() ||
          variable.needsDestruction(context) != QualType::DK_none);
}

bool hasAddressInEachLibrary(const FunctionDecl& function) {
  return function.isExternallyVisible() && function.getVisibility() == HiddenVisibility &&
         function.getASTContext().GetGVALinkageForFunction(&function) == GVA_DiscardableODR;
}

} // namespace

bool Consumer::HandleTopLevelDecl(DeclGroupRef group) {
  for (Decl* decl : group)
    visit(*decl);
  return true;
}

/// A module's own object holds the kernels, loops and exports that it defines. A kernel is built
/// again only if this file may know it by another address.
void Consumer::HandleInterestingDecl(DeclGroupRef group) {
  for (Decl* decl : group) {
    auto* function = dyn_cast<FunctionDecl>(decl);
    if (!function || !function->isInAnotherModuleUnit())
      visit(*decl);
    else if (isKernel(*function) && hasAddressInEachLibrary(*function))
      importedKernels.push_back(function);
  }
}

void Consumer::HandleCXXStaticMemberVarInstantiation(VarDecl* variable) { visit(*variable); }

void Consumer::visit(Decl& decl) {
  if (decl.isInvalidDecl())
    return;
  checkDeviceTags(decl);
  forEachStatement(decl, [&](Stmt& code) {
    wrapNamedOperation(compiler.getSema(), code);
    checkLaunch(compiler.getSema(), code);
  });
  if (auto* variable = dyn_cast<VarDecl>(&decl)) {
    if (variable->hasAttrs() && findAnnotation(decl, annotation::shared))
      prepareSharedVariable(compiler.getSema(), *variable);
    if (isImmutableWithDynamicSetUp(*variable))
      immutables.push_back(variable);
    openTemplates.visit(*variable);
  } else if (auto* function = dyn_cast<FunctionDecl>(&decl)) {
    visitFunction(*function);
  } else if (auto* pattern = dyn_cast<FunctionTemplateDecl>(&decl)) {
    visitFunction(*pattern->getTemplatedDecl());
  } else if (auto* friendship = dyn_cast<FriendDecl>(&decl);
             friendship && friendship->getFriendDecl()) {
    visit(*friendship->getFriendDecl());
  }

  // Instantiations arrive on their own, so the inside of a template has nothing to find.
  if (auto* scope = dyn_cast<DeclContext>(&decl); scope && !scope->isDependentContext())
    for (Decl* member : scope->noload_decls())
      visit(*member);
}

void Consumer::visitFunction(FunctionDecl& function) {
  ufuncs.visit(function);
  openTemplates.visit(function);
  if (crossesFiles(function) && checkDeviceFunction(function) &&
      function.doesThisDeclarationHaveABody())
    exports.insert(&function);
  if (!isKernel(function)) {
    placeholders.noteInstantiation(compiler.getSema(), function);
    if (function.doesThisDeclarationHaveABody())
      refuseCacheOperators(function);
    for (const StringRef name :
         {annotation::launchBounds, annotation::clusterDims, annotation::noVariants})
      if (const AnnotateAttr* stray = findAnnotation(function, name);
          stray && function.doesThisDeclarationHaveABody())
        diagnose(compiler.getDiagnostics(), stray->getLocation(), Diag::Misplaced)
            << name.drop_front(annotation::prefix.size()) << "kernels";
    return;
  }
  if (!checked.insert(&function).second || !checkKernelDeclaration(function) ||
      !function.doesThisDeclarationHaveABody())
    return;
  // A launch by name may be its only use.
  function.addAttr(UnusedAttr::CreateImplicit(function.getASTContext()));
  if (!function.isTemplated())
    markKernelEnd(function);
  if (FunctionTemplateDecl* pattern = function.getDescribedFunctionTemplate())
    pendingTemplates.push_back(pattern);
  else if (!function.isTemplated() &&
           function.getTemplateSpecializationKind() != TSK_ExplicitInstantiationDeclaration)
    kernels.insert(&function);
}

void Consumer::instantiateListedTypes() {
  Sema& sema = compiler.getSema();
  for (FunctionTemplateDecl* pattern : std::exchange(pendingTemplates, {}))
    for (FunctionDecl* kernel : listedSpecializations(sema, *pattern))
      sema.MarkFunctionReferenced(pattern->getLocation(), kernel);
  finishInstantiations(sema);
}

std::vector<std::string> Consumer::takeImmutables() {
  std::vector<std::string> symbols;
  if (immutables.empty())
    return symbols;
  ASTNameGenerator names(compiler.getASTContext());
  for (const VarDecl* variable : std::exchange(immutables, {}))
    symbols.push_back(names.getName(variable));
  return symbols;
}

void Consumer::handOverSettings(FunctionDecl& function) {
  for (const std::string& option : std::exchange(options, {}))
    annotate(function, annotation::option + option);
  for (const std::string& symbol : takeImmutables())
    annotate(function, annotation::immutable + symbol);
}

void Consumer::addEntry(const Interface& interface, FunctionDecl& kernel) {
  Sema& sema = compiler.getSema();
  std::optional<DescribedKernel> described = describeKernel(sema, interface, kernel);
  if (!described)
    return;
  auto& [description, references] = *described;
  ufuncs.complete(kernel, description);
  loopNames.complete(kernel, description);
  FunctionDecl* entry = interface.declareEntry(kernel);
  if (!entry) {
    diagnose(sema.Diags, kernel.getLocation(), Diag::NoEntry) << &kernel;
    return;
  }
  annotate(*entry, annotation::description + core::write_kernel(description));
  if (!references.roots.empty())
    annotate(*entry, annotation::references + references.write());
  if (const StringRef convention = conventionOf(kernel); !convention.empty())
    annotate(*entry, annotation::convention + convention);
  handOverSettings(*entry);
  defineAndEmit(sema, *entry, kernel.getLocation());
  emitDefaultArguments(sema, interface, kernel);
}

/// With -save-temps another process runs the passes, and it knows only of pass plugins.
bool Consumer::passesWillRun() const {
  const CodeGenOptions& codeGen = compiler.getCodeGenOpts();
  return codeGen.SaveTempsFilePrefix.empty() || !codeGen.DisableLLVMPasses ||
         llvm::any_of(codeGen.PassPlugins, [](StringRef path) { return path.contains("kiln"); });
}

void Consumer::HandleTranslationUnit(ASTContext& context) {
  Sema& sema = compiler.getSema();
  if (sema.Diags.hasFatalErrorOccurred())
    return;
  const DiagnosticErrorTrap errors(sema.Diags);
  llvm::SetVector<FunctionDecl*> builtBefore;
  if (openTemplates.hasRequests()) {
    std::swap(builtBefore, kernels);
    pendingTemplates.clear();
    exports.clear();
    ufuncs = {};
  }
  if (direct)
    direct->immutables = takeImmutables();
  // A file that only exports needs no header, and has no entry to carry these.
  if (!exports.empty() && sema.TUKind != TU_Prefix) {
    handOverSettings(*exports.front());
    if (!passesWillRun())
      diagnose(sema.Diags, exports.front()->getLocation(), Diag::SaveTempsNeedsPassPlugin);
  }
  exports.remove_if([](const FunctionDecl* function) { return conventionOf(*function).empty(); });

  const std::optional<Interface> interface = Interface::find(sema);
  if (!interface) {
    kernels.insert_range(exports);
    const FunctionDecl* first = kernels.empty() ? ufuncs.first() : kernels.front();
    if (!first || errors.hasErrorOccurred())
      return;
    diagnose(sema.Diags, first->getLocation(), Diag::MissingHeader);
    if (const SourceLocation use = first->getPointOfInstantiation(); use.isValid())
      diagnose(sema.Diags, use, Diag::InstantiatedHere) << first;
    return;
  }

  // Sema has closed the file's scope, but instantiation may still declare things in it.
  const llvm::SaveAndRestore scope(sema.TUScope, sema.getCurScope());
  for (FunctionDecl* kernel : std::exchange(importedKernels, {}))
    visitFunction(*kernel);
  instantiateListedTypes();
  openTemplates.answer(sema);
  // The file's own code may have instantiated what is requested.
  kernels.insert_range(llvm::make_filter_range(
      builtBefore, [&](FunctionDecl* kernel) { return openTemplates.isRequested(*kernel); }));

  // A file that loads a precompiled header is handed whatever is `used` in it, and takes it from
  // there.
  if (sema.TUKind == TU_Prefix) {
    ufuncs.markUsed(sema);
    for (FunctionDecl* kernel : kernels)
      kernel->addAttr(UsedAttr::CreateImplicit(context));
    return;
  }

  ufuncs.instantiateKernels(sema, *interface);
  for (FunctionDecl* function : llvm::to_vector(exports))
    addEntry(*interface, *function);

  // An entry may instantiate placeholders, and an answer may instantiate kernels.
  size_t next = 0;
  do {
    for (; next < kernels.size(); ++next)
      addEntry(*interface, *kernels[next]);
    placeholders.answer(sema, *interface, llvm::to_vector(kernels));
  } while (next < kernels.size());
  if (!kernels.empty() && !passesWillRun())
    diagnose(sema.Diags, kernels.front()->getLocation(), Diag::SaveTempsNeedsPassPlugin);
}

} // namespace kiln
