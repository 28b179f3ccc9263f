// A kernel that needs something of another file is built by the link step, from the IR that the
// objects keep. Its own object is left with an address to launch it by.
//
//   define internal void @step() { call void @advance() }       ; before
//
//   module asm ".pushsection .kiln.ir …"                        ; after
//   module asm ".globl advance"                                 ; draws it out of an archive
//   define internal void @step() { call void @kiln_deferred_kernel_called(…) }
//   @step.kiln.4F2A = hidden alias @step                        ; for the link step's object
#include "passes/Passes.h"
#include "passes/analysis/Reachability.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ir/Linking.h"
#include "passes/ir/Options.h"
#include "passes/ir/Variables.h"
#include "passes/linking/WeakenImports.h"
#include "passes/program/Needs.h"
#include "passes/program/ProgramSection.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace kiln {
namespace {

bool mayBeDefinedElsewhere(const GlobalValue& value) {
  return (value.isDeclarationForLinker() ||
          GlobalValue::isInterposableLinkage(value.getLinkage())) &&
         !isProvidedByKiln(value);
}

/// Addresses of functions and constants mean something only among kernels that are built together.
bool needsLinkStep(GlobalValue* value) {
  auto* const variable = dyn_cast<GlobalVariable>(value);
  return mayBeDefinedElsewhere(*value) || involvesFunctionPointers(*value) ||
         (variable && initializerForKernels(*variable) && hasIdentity(*variable));
}

SmallVector<Function*> chooseKernels(Module& module) {
  SmallVector<Function*> chosen;
  SmallVector<Function*> loops; // the runtime looks for a ufunc's kernels in one manifest
  for (Function* entry : kernelsOf(module)) {
    if (readDescription(*entry).loop)
      loops.push_back(entry);
    else if (!entry->hasFnAttribute(mark::convention) && any_of(reachedBy(entry), needsLinkStep))
      chosen.push_back(entry);
  }
  if (any_of(reachedBy(loops), needsLinkStep))
    chosen.append(loops);
  return chosen;
}

void markFileOfKernels(Module& module, StringRef file) {
  for (Function* entry : kernelsOf(module)) {
    core::kernel description = readDescription(*entry);
    description.file_id = file;
    setDescription(*entry, description);
  }
}

/// What the link step's objects refer to, instead of copying it.
SmallVector<GlobalObject*> hostObjectsOf(Module& module, ArrayRef<Function*> deferred) {
  SmallSetVector<GlobalObject*, 8> objects;
  for (const Function* entry : deferred)
    objects.insert(&hostFunctionOf(*entry));
  for (GlobalObject& object : module.global_objects()) {
    const auto key = attributeOf(object, mark::defaultArgument);
    if (key ? objects.contains(module.getFunction(key->split(' ').second))
            : variableSymbolOf(object) && !cast<GlobalVariable>(object).isConstant())
      objects.insert(&object);
  }
  return to_vector(objects);
}

void giveHostName(GlobalObject& object, StringRef file) {
  const std::string name =
      (object.getName() + (object.hasLocalLinkage() ? hostNameSuffix + file : "")).str();
  if (auto* function = dyn_cast<Function>(&object))
    function->addFnAttr(mark::hostName, name);
  else
    cast<GlobalVariable>(object).addAttribute(mark::hostName, name);
}

void publish(ArrayRef<GlobalObject*> objects) {
  SmallVector<GlobalValue*> kept;
  for (GlobalObject* object : objects) {
    kept.push_back(object);
    if (object->hasLocalLinkage())
      GlobalAlias::create(GlobalValue::ExternalLinkage, *attributeOf(*object, mark::hostName),
                          object)
          ->setVisibility(GlobalValue::HiddenVisibility);
    // The CPU back end's code for a kernel may change it, from another object.
    object->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  }
  if (!kept.empty())
    appendToCompilerUsed(*kept.front()->getParent(), kept);
}

void leaveAddress(Function& entry) {
  Module& module = *entry.getParent();
  Function& host = hostFunctionOf(entry);
  const core::kernel description = readDescription(entry);
  eraseKernelRole(entry);
  replaceBodyWithFatalCall(host, "kiln_deferred_kernel_called",
                           {internString(module, description.location),
                            internString(module, description.name),
                            internString(module, *attributeOf(host, mark::hostName))});
}

/// The host's code need not mention any of `reached`, but the linker must find it.
void requestDefinitions(Module& module, const GlobalSet& reached) {
  const GlobalSet staying = reachedByKernels(module);
  for (GlobalValue* value : reached) {
    auto* const function = dyn_cast<Function>(value);
    if (function && isImport(*function) && !staying.contains(function)) {
      weakenImport(*function);
      function->removeFnAttr(mark::imported);
    } else if (value->isDeclarationForLinker() && !isProvidedByKiln(*value) &&
               !(function && isImport(*function))) {
      module.appendModuleInlineAsm((".globl \"" + value->getName() + "\"").str());
    }
  }
}

void requireLinkStep(Module& module) {
  auto* const anchor =
      module.getOrInsertGlobal(linkStepAnchor, Type::getInt8Ty(module.getContext()));
  anchor->setVisibility(GlobalValue::HiddenVisibility);
  appendToUsed(module, new GlobalVariable(module, anchor->getType(), /*isConstant=*/true,
                                          GlobalValue::PrivateLinkage, anchor, "kiln.link_step"));
}

} // namespace

void deferKernels(Module& module, ModuleAnalysisManager& /*analyses*/) {
  const std::string file = Options::of(module).fileId;
  markFileOfKernels(module, file);
  const SmallVector<Function*> deferred = chooseKernels(module);
  const SmallVector<GlobalObject*> hostObjects = hostObjectsOf(module, deferred);
  for (GlobalObject* object : hostObjects)
    giveHostName(*object, file);
  addProgramSection(module);

  publish(hostObjects);
  if (deferred.empty())
    return;
  const GlobalSet reached = reachedBy(deferred);
  for (Function* entry : deferred)
    leaveAddress(*entry);
  requestDefinitions(module, reached);
  requireLinkStep(module);
}

} // namespace kiln
