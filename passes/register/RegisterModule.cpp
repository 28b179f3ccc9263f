// Emits the file's `detail::module_record`, with its manifest, and tells libkiln of it for as long
// as the file is loaded.
//
// On the host a kernel is only an address to launch by, so its body becomes an error:
//
//   define void @axpy(...) { call void @kiln_kernel_called(ptr @kiln.module, i32 0) }
//
// No two such bodies are equal, so a linker that folds identical code leaves the addresses apart.
#include "passes/Passes.h"
#include "passes/analysis/Descriptions.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ir/Kernels.h"
#include "passes/ir/Linking.h"
#include "passes/ir/Options.h"
#include "passes/ir/Symbols.h"
#include "passes/ir/Variables.h"
#include "passes/register/LinkTable.h"
#include "passes/rewrite/Rewriting.h"

#include <kiln/detail/abi.hpp>

#include "llvm/Support/Path.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace kiln {
namespace {

/// Before any constructor of the user's, which may launch; the lowest that users get is 101.
constexpr int registrationPriority = 90;

GlobalVariable* addConstant(Module& module, Constant* value, const Twine& name) {
  return new GlobalVariable(module, value->getType(), /*isConstant=*/true,
                            GlobalValue::PrivateLinkage, value, name);
}

GlobalVariable* addManifest(Module& module, StringRef text) {
  GlobalVariable* manifest = addConstant(
      module, ConstantDataArray::getString(module.getContext(), text, /*AddNull=*/false),
      "kiln.manifest");
  manifest->setSection(".kiln.manifest");
  manifest->setAlignment(Align(1));
  manifest->setNoSanitizeMetadata();
  return manifest;
}

GlobalVariable* addRecord(Module& module, const core::manifest& manifest,
                          ArrayRef<Constant*> addresses) {
  IRBuilder<> builder(module.getContext());
  const std::string text = core::write_manifest(manifest);
  Constant* fatBinary = module.getNamedGlobal(partImageName(0));
  Constant* table =
      ConstantArray::get(ArrayType::get(builder.getPtrTy(), addresses.size()), addresses);
  return addConstant(module,
                     ConstantStruct::getAnon({
                         addManifest(module, text),
                         builder.getInt64(text.size()),
                         fatBinary ? fatBinary : ConstantPointerNull::get(builder.getPtrTy()),
                         addConstant(module, table, "kiln.addresses"),
                         builder.getInt64(addresses.size()),
                     }),
                     "kiln.module");
}

Function* addCallWithRecord(GlobalVariable& record, StringRef callee) {
  IRBuilder<> builder(record.getContext());
  Function* function = Function::createWithDefaultAttr(
      FunctionType::get(builder.getVoidTy(), /*isVarArg=*/false), GlobalValue::InternalLinkage,
      /*AddrSpace=*/0, callee + ".kiln", record.getParent());
  builder.SetInsertPoint(BasicBlock::Create(record.getContext(), "", function));
  callExternal(builder, callee, builder.getVoidTy(), &record);
  builder.CreateRetVoid();
  return function;
}

/// The host function of a deferred kernel is in another object, and `host` is only a copy.
Constant* addressOf(Function& host) {
  const std::optional<StringRef> name = attributeOf(host, mark::hostName);
  if (!name)
    return &host;
  host.setName(host.getName() + ".copy");
  return Function::Create(host.getFunctionType(), GlobalValue::ExternalLinkage, *name,
                          host.getParent());
}

} // namespace

void registerModule(Module& module, ModuleAnalysisManager& analyses) {
  core::manifest manifest;
  const Options options = Options::of(module);
  for (const Target& target : options.targets)
    manifest.architectures.push_back(target.name());
  manifest.launch_context_bytes = sizeof(detail::launch_context);
  manifest.checked = options.checked;

  SmallVector<Constant*> addresses;
  const auto addAddress = [&](Constant* address) {
    addresses.push_back(address);
    return static_cast<core::address_index>(addresses.size() - 1);
  };
  manifest.links = buildLinkTable(module, analyses, addAddress);
  while (Constant* image = module.getNamedGlobal(partImageName(manifest.later_parts.size() + 1)))
    manifest.later_parts.push_back(addAddress(image));
  StringMap<Function*> defaultMakers;
  for (Function& function : module)
    if (const auto key = attributeOf(function, mark::defaultArgument))
      defaultMakers[*key] = &function;

  SmallVector<Function*> hostFunctions;
  for (Function* entry : kernelsOf(module)) {
    Function* host = &hostFunctionOf(*entry);
    const std::string name = host->getName().str();
    hostFunctions.push_back(host);
    core::kernel& kernel = manifest.kernels.emplace_back(descriptionOf(*entry, analyses));
    kernel.address = addAddress(addressOf(*host));
    for (auto [position, parameter] : enumerate(kernel.parameters))
      if (Function* maker = defaultMakers.lookup((Twine(position) + " " + name).str()))
        parameter.default_value = addAddress(maker);
    kernel.cpu.entry = addAddress(entry);
    eraseKernelRole(*entry);
  }
  for (GlobalVariable& variable : module.globals())
    if (const StringRef symbol = variableSymbolOf(variable).value_or(""); !symbol.empty())
      manifest.variables.push_back(
          {displayName(variable), symbol.str(), addAddress(&variable),
           module.getDataLayout().getTypeAllocSize(variable.getValueType()),
           isConstantVariable(variable)});
  manifest.source = sys::path::filename(module.getSourceFileName());

  GlobalVariable& record = *addRecord(module, manifest, addresses);
  for (const auto [index, host] : enumerate(hostFunctions))
    replaceBodyWithFatalCall(*host, "kiln_kernel_called",
                             {&record, IRBuilder<>(module.getContext()).getInt32(index)});
  appendToGlobalCtors(module, addCallWithRecord(record, "kiln_register_module"),
                      registrationPriority);
  appendToGlobalDtors(module, addCallWithRecord(record, "kiln_unregister_module"),
                      registrationPriority);
}

} // namespace kiln
