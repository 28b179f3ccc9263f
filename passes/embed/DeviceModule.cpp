// LLVM's CloneModule would visit the whole host module, however small the kernels.
#include "passes/embed/DeviceModule.h"

#include "passes/analysis/Reachability.h"
#include "passes/ir/DebugLevel.h"
#include "passes/ir/Kernels.h"
#include "passes/ir/Options.h"
#include "passes/ir/Symbols.h"
#include "passes/rewrite/Rewriting.h"

using namespace llvm;

namespace kiln {
namespace {

GlobalObject* declareIn(Module& device, GlobalValue& value) {
  const StringRef name = attributeOf(value, mark::outlined).value_or(value.getName());
  if (auto* type = dyn_cast<FunctionType>(value.getValueType())) {
    const auto* function = dyn_cast<Function>(&value);
    Function* copy = Function::Create(
        type, GlobalValue::ExternalLinkage,
        function && isKernel(*function) ? deviceSymbolOf(*function) : name.str(), device);
    if (function && function->isDeclaration())
      copy->copyAttributesFrom(function);
    return copy;
  }
  const auto* variable = dyn_cast<GlobalVariable>(&value);
  auto* copy = new GlobalVariable(device, value.getValueType(), variable && variable->isConstant(),
                                  GlobalValue::ExternalLinkage, nullptr, name);
  if (variable)
    copy->copyAttributesFrom(variable);
  return copy;
}

void define(GlobalValue& value, ValueToValueMapTy& copies) {
  if (auto* function = dyn_cast<Function>(&value); function && !function->isDeclaration()) {
    cloneIntoOtherModule(*function, cast<Function>(*copies[function]), copies);
  } else if (auto* variable = dyn_cast<GlobalVariable>(&value);
             variable && hasInitializerForKernels(*variable)) {
    cast<GlobalVariable>(copies[variable])
        ->setInitializer(MapValue(variable->getInitializer(), copies));
  }
}

} // namespace

std::unique_ptr<Module> extractDeviceModule(Module& host, ArrayRef<Function*> roots) {
  auto device = std::make_unique<Module>(host.getSourceFileName(), host.getContext());
  device->setTargetTriple(host.getTargetTriple());
  device->setDataLayout(host.getDataLayout());
  device->addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
  Options::copy(host, *device);

  // Kernels come first in the set, so theirs are the names that stay as they are.
  const GlobalSet reached = reachedBy(roots);
  const KeepValueNames keepNames(host.getContext());
  ValueToValueMapTy copies;
  addCompileUnit(*device, host, copies);
  for (GlobalValue* value : reached)
    copies[value] = declareIn(*device, *value);
  for (GlobalValue* value : reached)
    define(*value, copies);
  finishDebugInfo(*device, host);
  return device;
}

} // namespace kiln
