// Compiles the outlined code for each architecture, and embeds the fat binary in the host module,
// in the sections where NVIDIA's tools look for one.
//
//   @kiln.fat_binary = constant [N x i8] ..., section ".nv_fatbin"           ; added
//   @kiln.fat_binary.wrapper = constant {...}, section ".nvFatBinSegment"
//
// The kernels that import, and the exports, each get a relocatable fat binary of their own.
#include "passes/Passes.h"
#include "passes/analysis/Reachability.h"
#include "passes/embed/DeviceModule.h"
#include "passes/embed/Parts.h"
#include "passes/gpu/CompileDevice.h"
#include "passes/ir/Kernels.h"
#include "passes/ir/Linking.h"
#include "passes/ir/Options.h"
#include "passes/ir/Symbols.h"
#include "passes/manager/Jobs.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/Path.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace kiln {
namespace {

/// What goes into one fat binary.
struct Image {
  std::string name;   ///< of the host's global
  std::string suffix; ///< for saved files
  SmallVector<Function*> roots = {};
  uint32_t part = 0;
};

GlobalVariable* addToSection(Module& host, Constant* value, const Twine& name, StringRef section) {
  auto* variable = new GlobalVariable(host, value->getType(), /*isConstant=*/true,
                                      GlobalValue::InternalLinkage, value, name);
  variable->setSection(section);
  variable->setAlignment(Align(8));
  variable->setNoSanitizeMetadata();
  return variable;
}

void embed(Module& host, StringRef image, StringRef name) {
  constexpr uint32_t wrapperMagic = 0x466243b1;
  constexpr uint32_t wrapperVersion = 1;
  IRBuilder<> builder(host.getContext());
  GlobalVariable* bytes =
      addToSection(host, ConstantDataArray::getString(host.getContext(), image, /*AddNull=*/false),
                   name, ".nv_fatbin");
  Constant* wrapper =
      ConstantStruct::getAnon({builder.getInt32(wrapperMagic), builder.getInt32(wrapperVersion),
                               bytes, ConstantPointerNull::get(builder.getPtrTy())});
  appendToUsed(host, addToSection(host, wrapper, name + ".wrapper", ".nvFatBinSegment"));
}

SmallString<0> bitcodeOf(Module& host, const Image& image) {
  SmallString<0> bitcode;
  raw_svector_ostream stream(bitcode);
  // What the optimiser does can depend on the order of a value's uses.
  WriteBitcodeToFile(*extractDeviceModule(host, image.roots), stream,
                     /*ShouldPreserveUseListOrder=*/true);
  return bitcode;
}

std::vector<std::optional<DeviceCode>> compile(Module& host, ArrayRef<Image> images,
                                               const Options& options) {
  const auto bitcodes =
      map_to_vector(images, [&](const Image& image) { return bitcodeOf(host, image); });
  const std::string stem = sys::path::stem(host.getSourceFileName()).str();
  std::vector<std::optional<DeviceCode>> codes(images.size());
  runJobs(images.size(), options, host.getContext(), [&](size_t i, LLVMContext& context) {
    codes[i] = compileDevice(MemoryBufferRef(bitcodes[i], stem + images[i].suffix), context);
  });
  return codes;
}

bool asksForTarget(const Function& function) {
  return function.getName().starts_with("__kiln_target_");
}

void describeRoots(Module& host, const Image& image, DeviceCode& code,
                   const GlobalSet& differingOnCpu) {
  if (code.extendsPointerCalls)
    noteExtendedPointerCalls(host);
  for (Function* root : image.roots) {
    if (const std::optional<StringRef> symbol = attributeOf(*root, mark::exported)) {
      root->addFnAttr(mark::stackBytes, utostr(code.exportStackBytes.at(*symbol)));
      if (code.exportsReadingSharedBytes.contains(*symbol))
        root->addFnAttr(mark::readsSharedBytes);
      continue;
    }
    core::kernel& description = code.kernels[*attributeOf(*root, mark::kernel)];
    description.part = image.part;
    // They were found in the GPU's code, and must hold for both back ends.
    if (differingOnCpu.contains(root))
      description.unwritten_pointers.clear();
    setDescription(*root, description);
  }
}

} // namespace

void embedDeviceCode(Module& module, ModuleAnalysisManager& /*analyses*/) {
  SmallVector<Function*> unlinked;
  Image importers{importersImageName.str(), ".importers"};
  Image exports{exportsImageName.str(), ".exports"};
  for (Function* root : rootsOf(module))
    (isExport(*root)                        ? exports.roots
     : root->hasFnAttribute(mark::importer) ? importers.roots
                                            : unlinked)
        .push_back(root);

  const Options options = Options::of(module);
  // Whoever keeps the PTX wants to read it, and in one file.
  const Split split = options.saveTemps.empty() ? Split::ForThreads : Split::OnlyIfLarge;
  std::vector<Image> images;
  for (const auto& [part, kernels] : enumerate(splitIntoParts(unlinked, split)))
    images.push_back({partImageName(part), part == 0 ? "" : ".part" + utostr(part), kernels,
                      static_cast<uint32_t>(part)});
  images.insert(images.end(), {importers, exports});
  erase_if(images, [](const Image& image) { return image.roots.empty(); });

  const GlobalSet differingOnCpu =
      any_of(module, asksForTarget) ? ReferenceGraph(module).reaching(asksForTarget) : GlobalSet();
  for (auto [image, code] : zip_equal(images, compile(module, images, options))) {
    if (code) {
      embed(module, code->fatBinary, image.name);
      describeRoots(module, image, *code, differingOnCpu);
    }
  }
}

} // namespace kiln
