// LLVM's linker would use up its sources, and each is needed for many units.
#include "passes/analysis/Reachability.h"
#include "passes/ir/DebugLevel.h"
#include "passes/ir/Kernels.h"
#include "passes/ir/Options.h"
#include "passes/program/ProgramReach.h"
#include "passes/program/ProgramSection.h"
#include "passes/program/Units.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace kiln {
namespace {

class UnitBuilder {
public:
  UnitBuilder(const Program& program, const Unit& kernels, const ProgramReach& reach)
      : program(program), kernels(kernels), reach(reach), home(*kernels.front()->getParent()),
        unit(std::make_unique<Module>(home.getSourceFileName(), home.getContext())) {}

  std::unique_ptr<Module> build() {
    copySettings();
    declareAll();
    for (const auto [mentioned, chosen] : reach)
      if (mentioned == chosen)
        define(*chosen);
    for (const Function* entry : kernels)
      finishKernel(*entry);
    // The numbers that keep such names apart depend on all else in the program.
    for (StructType* type : unit->getIdentifiedStructTypes())
      type->setName("");
    auto* anchor = unit->getOrInsertGlobal(linkStepAnchor, Type::getInt8Ty(home.getContext()));
    anchor->setInitializer(Constant::getNullValue(anchor->getValueType()));
    anchor->setLinkage(GlobalValue::WeakAnyLinkage);
    anchor->setVisibility(GlobalValue::HiddenVisibility);
    return std::move(unit);
  }

private:
  void copySettings() {
    unit->setTargetTriple(home.getTargetTriple());
    unit->setDataLayout(home.getDataLayout());
    if (const NamedMDNode* flags = home.getModuleFlagsMetadata())
      for (const MDNode* flag : flags->operands())
        unit->addModuleFlag(const_cast<MDNode*>(flag));
    Options::copy(home, *unit);
    Options::record(*unit, "link-step");
    // Several units may come from one file.
    if (const std::string folder = Options::of(home).saveTemps; !folder.empty())
      Options::record(*unit, "save-temps=" + folder + "/" +
                                 sys::path::stem(home.getSourceFileName()).str() + "." +
                                 utohexstr(xxh3_64bits(kernels.front()->getName())));
    SmallSetVector<const Module*, 8> files;
    for (const GlobalValue* value : make_first_range(reach))
      files.insert(value->getParent());
    addSharedCompileUnit(*unit, files.getArrayRef(), copies);
  }

  /// Whether other objects know it by its name, which no copy of something else may then take.
  static bool keepsName(const GlobalValue& value) {
    return value.isDeclaration() ||
           (isa<GlobalVariable>(value) && attributeOf(value, mark::hostName));
  }

  void declareAll() {
    for (const bool isFirstRound : {true, false})
      for (const auto [mentioned, chosen] : reach)
        if (mentioned == chosen && !isa<GlobalAlias>(chosen) && keepsName(*chosen) == isFirstRound)
          copies[chosen] = declare(*chosen);
    for (GlobalValue* mentioned : make_first_range(reach))
      copyOf(*mentioned);
  }

  Constant* copyOf(GlobalValue& mentioned) {
    if (Value* known = copies.lookup(&mentioned))
      return cast<Constant>(known);
    GlobalValue& chosen = *reach.lookup(&mentioned);
    if (&chosen != &mentioned)
      return cast<Constant>(copies[&mentioned] = copyOf(chosen));
    Constant* const target = cast<GlobalAlias>(chosen).getAliasee();
    GlobalSet parts;
    collectGlobals(*target, parts);
    for (GlobalValue* part : parts)
      copyOf(*part);
    Constant* const copy = MapValue(target, copies);
    copies[&mentioned] = copy;
    return copy;
  }

  GlobalObject* declare(GlobalValue& value) {
    if (auto* type = dyn_cast<FunctionType>(value.getValueType())) {
      Function* copy = Function::Create(type, GlobalValue::ExternalLinkage, value.getName(), *unit);
      if (const auto* function = dyn_cast<Function>(&value);
          function && function->isDeclaration()) {
        copy->copyAttributesFrom(function);
        copy->setLinkage(function->getLinkage());
      }
      return copy;
    }
    const auto& variable = cast<GlobalVariable>(value);
    auto* copy = new GlobalVariable(
        *unit, variable.getValueType(), variable.isConstant(), GlobalValue::ExternalLinkage,
        nullptr,
        attributeOf(variable, mark::hostName)
            .value_or(variable.hasPrivateLinkage() ? "constant" : variable.getName()));
    copy->copyAttributesFrom(&variable);
    return copy;
  }

  void defineVariable(GlobalVariable& variable, GlobalVariable& copy) {
    Constant* const contents = contentsToCopy(variable);
    copy.setSection("");
    copy.setLinkage(attributeOf(variable, mark::hostName) ? GlobalValue::AvailableExternallyLinkage
                    : variable.hasPrivateLinkage()        ? GlobalValue::PrivateLinkage
                                                          : GlobalValue::InternalLinkage);
    if (contents && !variable.getMetadata(mark::evaluated)) {
      copy.setInitializer(MapValue(contents, copies));
    } else {
      // It is there for the error about a kernel that uses it, or for `kiln-outline` to replace.
      copy.setInitializer(Constant::getNullValue(copy.getValueType()));
      copy.setExternallyInitialized(!contents && !attributeOf(variable, mark::shared));
      if (contents)
        setValueForKernels(copy, *MapValue(contents, copies));
    }
    if (debugLevelOf(home) != DebugLevel::Variables)
      return;
    SmallVector<DIGlobalVariableExpression*> descriptions;
    variable.getDebugInfo(descriptions);
    NullForOtherGlobals others;
    for (DIGlobalVariableExpression* description : descriptions)
      copy.addMetadata(LLVMContext::MD_dbg,
                       *MapMetadata(description, copies, RF_None, nullptr, &others));
  }

  void define(GlobalValue& value) {
    if (value.isDeclaration())
      return;
    if (auto* function = dyn_cast<Function>(&value)) {
      auto& copy = cast<Function>(*copies[function]);
      cloneIntoOtherModule(*function, copy, copies);
      copy.setSection("");
      copy.setLinkage(GlobalValue::InternalLinkage);
    } else if (auto* variable = dyn_cast<GlobalVariable>(&value)) {
      defineVariable(*variable, cast<GlobalVariable>(*copies[variable]));
    }
  }

  /// Marks refer to a kernel by a name, which another file's `static` function may have taken.
  void finishKernel(const Function& original) {
    auto& entry = cast<Function>(*copies[&original]);
    const Function& originalHost = hostFunctionOf(original);
    auto& host = cast<Function>(*copies[&originalHost]);
    entry.addFnAttr(mark::kernel, host.getName());
    host.addFnAttr(originalHost.getFnAttribute(mark::hostName));

    for (const Function* maker : program.defaultMakersOf(originalHost))
      Function::Create(maker->getFunctionType(), GlobalValue::ExternalLinkage,
                       *attributeOf(*maker, mark::hostName), *unit)
          ->addFnAttr(
              mark::defaultArgument,
              (attributeOf(*maker, mark::defaultArgument)->split(' ').first + " " + host.getName())
                  .str());

    core::kernel description = readDescription(entry);
    while (!description.symbol.empty() && !chosenSymbols.insert(description.symbol).second)
      description.symbol += "_";
    setDescription(entry, description);
  }

  const Program& program;
  const Unit& kernels;
  const ProgramReach& reach;
  const Module& home; ///< of the first kernel
  std::unique_ptr<Module> unit;
  ValueToValueMapTy copies;
  StringSet<> chosenSymbols;
};

} // namespace

Expected<std::unique_ptr<Module>> buildUnit(const Program& program, const Unit& kernels) {
  Expected<ProgramReach> reach = reachedInProgram(program, kernels);
  if (!reach)
    return reach.takeError();
  return UnitBuilder(program, kernels, *reach).build();
}

} // namespace kiln
