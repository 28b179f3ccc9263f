#include "passes/ir/DebugLevel.h"

#include "passes/ir/Kernels.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace kiln {
namespace {

/// Unlike `Module::debug_compile_units`, also one that is not to be emitted.
DICompileUnit* unitOf(const Module& module) {
  const NamedMDNode* units = module.getNamedMetadata("llvm.dbg.cu");
  return units && units->getNumOperands() > 0 ? cast<DICompileUnit>(units->getOperand(0)) : nullptr;
}

DICompileUnit::DebugEmissionKind emissionKindFor(DebugLevel level) {
  if (level == DebugLevel::None)
    return DICompileUnit::NoDebug;
  return level == DebugLevel::Lines ? DICompileUnit::DebugDirectivesOnly : DICompileUnit::FullDebug;
}

/// What Clang said of the variable that `copy` was made from; null if that has no name.
const DIGlobalVariable* descriptionIn(const Module& host, const GlobalVariable& copy) {
  SmallVector<DIGlobalVariableExpression*> descriptions;
  if (const GlobalVariable* original =
          host.getNamedGlobal(attributeOf(copy, mark::outlined).value_or(copy.getName())))
    original->getDebugInfo(descriptions);
  const DIGlobalVariable* known = descriptions.empty() ? nullptr : descriptions[0]->getVariable();
  return known && !known->getName().empty() ? known : nullptr;
}

/// A variable that is static in a function belongs to the device's copy of that function.
void describeVariables(Module& device, const Module& host) {
  StringMap<DISubprogram*> functions;
  for (const Function& function : device)
    if (DISubprogram* subprogram = function.getSubprogram())
      functions[attributeOf(function, mark::outlined).value_or("")] = subprogram;

  DICompileUnit* unit = unitOf(device);
  DIBuilder builder(device, /*AllowUnresolved=*/false, unit);
  for (GlobalVariable& variable : device.globals()) {
    const DIGlobalVariable* known = descriptionIn(host, variable);
    if (!known || !variable.hasInitializer())
      continue;
    DIScope* scope = isa_and_nonnull<DINamespace>(known->getScope()) ? known->getScope() : unit;
    if (const auto* local = dyn_cast_or_null<DILocalScope>(known->getScope())) {
      const DISubprogram& owner = *local->getSubprogram();
      scope = functions.lookup(owner.getLinkageName().empty() ? owner.getName()
                                                              : owner.getLinkageName());
    }
    if (scope)
      variable.addDebugInfo(builder.createGlobalVariableExpression(
          scope, known->getName(), /*LinkageName=*/"", known->getFile(), known->getLine(),
          known->getType(), /*IsLocalToUnit=*/true));
  }
  builder.finalize();
}

} // namespace

DebugLevel debugLevelOf(const Module& module) {
  const DICompileUnit* unit = unitOf(module);
  if (!unit || unit->getEmissionKind() == DICompileUnit::NoDebug)
    return DebugLevel::None;
  return unit->getEmissionKind() == DICompileUnit::FullDebug && !unit->isOptimized()
             ? DebugLevel::Variables
             : DebugLevel::Lines;
}

void addCompileUnit(Module& device, const Module& host, ValueToValueMapTy& copies) {
  DICompileUnit* original = unitOf(host);
  if (!original)
    return;
  const DebugLevel level = debugLevelOf(host);
  DIBuilder builder(device);
  DICompileUnit* unit = builder.createCompileUnit(
      original->getSourceLanguage(), original->getFile(), original->getProducer(),
      /*isOptimized=*/level != DebugLevel::Variables, /*Flags=*/"", /*RV=*/0, /*SplitName=*/"",
      emissionKindFor(level), /*DWOId=*/0, /*SplitDebugInlining=*/false,
      /*DebugInfoForProfiling=*/false, DICompileUnit::DebugNameTableKind::None);
  builder.finalize();
  copies.MD()[original].reset(unit);
}

void addSharedCompileUnit(Module& joined, ArrayRef<const Module*> files,
                          ValueToValueMapTy& copies) {
  DICompileUnit* unit = nullptr;
  for (DICompileUnit* original :
       map_range(files, [](const Module* file) { return unitOf(*file); })) {
    if (original && !unit) {
      DIBuilder builder(joined);
      unit =
          builder.createCompileUnit(original->getSourceLanguage(), original->getFile(),
                                    original->getProducer(), original->isOptimized(), /*Flags=*/"",
                                    /*RV=*/0, /*SplitName=*/"", original->getEmissionKind());
      builder.finalize();
    }
    if (original)
      copies.MD()[original].reset(unit);
  }
}

void finishDebugInfo(Module& device, const Module& host) {
  if (debugLevelOf(device) == DebugLevel::Variables)
    return describeVariables(device, host);
  for (Function& function : device)
    for (Instruction& instruction : instructions(function))
      instruction.dropDbgRecords();
}

void describeSharedVariable(const GlobalVariable& variable, Value& address,
                            IRBuilderBase& builder) {
  Function& function = *builder.GetInsertBlock()->getParent();
  Module& module = *function.getParent();
  DISubprogram* subprogram = function.getSubprogram();
  const DIGlobalVariable* known = descriptionIn(module, variable);
  if (debugLevelOf(module) != DebugLevel::Variables || !subprogram || !known)
    return;
  Value* slot = builder.CreateAlloca(address.getType());
  builder.CreateStore(&address, slot);
  DIBuilder debug(module, /*AllowUnresolved=*/false, subprogram->getUnit());
  debug.insertDeclare(slot,
                      debug.createAutoVariable(subprogram, known->getName(), known->getFile(),
                                               known->getLine(), known->getType()),
                      debug.createExpression({dwarf::DW_OP_deref}),
                      DILocation::get(module.getContext(), known->getLine(), 0, subprogram),
                      builder.GetInsertPoint());
}

} // namespace kiln
