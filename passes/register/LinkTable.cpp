// On the CPU, libkiln is the linker: it fills in a
// pointer for each import, and an offset for each shared variable.
//
//   call float @import.wave(float %x, ptr %failed)   ; before
//
//   %wave = load ptr, ptr @slot.wave                 ; after
//   call float %wave(float %x, ptr %failed)
#include "passes/register/LinkTable.h"

#include "passes/analysis/Descriptions.h"
#include "passes/analysis/Reachability.h"
#include "passes/ir/Linking.h"
#include "passes/ir/Symbols.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace kiln {
namespace {

uint64_t numberOf(const GlobalValue& value, StringRef name) {
  uint64_t number = 0;
  to_integer(attributeOf(value, name).value_or(""), number);
  return number;
}

core::linked_function describe(const Function& function) {
  const StringRef symbol = function.getFnAttribute(mark::hostSymbol).getValueAsString();
  return {.name = demangle(attributeOf(function, mark::qualifiedName).value_or(symbol)),
          .symbol = symbol.str(),
          .signature = function.getFnAttribute(mark::signature).getValueAsString().str(),
          .host_convention = function.hasFnAttribute(mark::hostConvention)};
}

class TableBuilder {
public:
  TableBuilder(Module& module, ModuleAnalysisManager& analyses,
               function_ref<core::address_index(Constant*)> addAddress)
      : module(module), analyses(analyses), addAddress(addAddress), graph(module) {}

  core::link_table build() {
    for (Function* kernel : kernelsOf(module)) {
      core::kernel description = descriptionOf(*kernel, analyses);
      description.needs = needsOf(*kernel);
      setDescription(*kernel, description);
    }
    SmallVector<Function*> exports;
    for (Function& function : make_filter_range(module, isExport)) {
      function.removeFnAttr(mark::exported);
      if (function.hasFnAttribute(mark::convention))
        continue; // only for the GPU
      exports.push_back(&function);
      core::linked_function& added = table.exports.emplace_back(describe(function));
      added.cooperative = function.hasFnAttribute(mark::cooperative);
      added.reads_shared_bytes = function.hasFnAttribute(mark::readsSharedBytes);
      added.reserved_stack_bytes = numberOf(function, mark::stackBytes);
      added.needs = needsOf(function);
    }

    // Only now, since these would count as uses of function pointers.
    for (auto [function, added] : zip_equal(exports, table.exports))
      added.address = addAddress(function);
    for (Function* function : imports)
      addImport(*function);
    for (GlobalValue* slot : offsetSlots)
      table.shared.push_back({attributeOf(*slot, mark::sharedSymbol).value_or("").str(),
                              numberOf(*slot, mark::sharedSize),
                              numberOf(*slot, mark::sharedAlignment), addAddress(slot)});
    table.importers_image = imageNamed(importersImageName);
    table.exports_image = imageNamed(exportsImageName);
    table.extends_pointer_calls = extendsPointerCalls(module);
    return std::move(table);
  }

private:
  template <class T>
  static uint32_t positionIn(SetVector<T*>& set, T* value) {
    set.insert(value);
    return find(set, value) - set.begin();
  }

  core::link_needs needsOf(Function& root) {
    core::link_needs needs;
    for (GlobalValue* value : graph.reachedFrom(root)) {
      if (auto* function = dyn_cast<Function>(value); function && isImport(*function))
        needs.imports.push_back(positionIn(imports, function));
      else if (attributeOf(*value, mark::sharedSize))
        needs.shared.push_back(positionIn(offsetSlots, value));
      needs.uses_function_pointers |= usesFunctionPointers(*value);
    }
    return needs;
  }

  void addImport(Function& function) {
    core::linked_function& added = table.imports.emplace_back(describe(function));
    GlobalVariable* slot = addSlot(module, function.getType(), added.symbol);
    added.address = addAddress(slot);
    for (CallBase* call : callsOf(function))
      call->setCalledOperand(IRBuilder<>(call).CreateLoad(function.getType(), slot));
  }

  std::optional<core::address_index> imageNamed(StringRef name) {
    GlobalVariable* image = module.getNamedGlobal(name);
    return image ? std::optional(addAddress(image)) : std::nullopt;
  }

  Module& module;
  ModuleAnalysisManager& analyses;
  function_ref<core::address_index(Constant*)> addAddress;
  const ReferenceGraph graph;
  SetVector<Function*> imports;
  GlobalSet offsetSlots;
  core::link_table table;
};

} // namespace

core::link_table buildLinkTable(Module& module, ModuleAnalysisManager& analyses,
                                function_ref<core::address_index(Constant*)> addAddress) {
  if (!linksAtLaunch(module))
    return {};
  return TableBuilder(module, analyses, addAddress).build();
}

} // namespace kiln
