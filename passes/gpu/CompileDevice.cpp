#include "passes/gpu/CompileDevice.h"

#include "passes/analysis/Descriptions.h"
#include "passes/analysis/Reachability.h"
#include "passes/gpu/DeviceBuild.h"
#include "passes/gpu/emit/EmitPtx.h"
#include "passes/gpu/toolkit/FatBinary.h"
#include "passes/gpu/variants/Variant.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ir/Linking.h"
#include "passes/ir/Options.h"
#include "passes/ir/Symbols.h"
#include "passes/manager/Bisection.h"
#include "passes/manager/FinishStage.h"
#include "passes/ptx/Labels.h"
#include "passes/ptx/Rejections.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;

namespace kiln {
namespace {

bool readsSharedBytes(const Function& function) {
  return function.getIntrinsicID() == Intrinsic::nvvm_read_ptx_sreg_dynamic_smem_size;
}

class Compiler {
public:
  Compiler(MemoryBufferRef bitcode, LLVMContext& context) : bitcode(bitcode), context(context) {}

  /// Stops without an `Error` of its own once one has been reported.
  Error run() {
    std::unique_ptr<Module> input;
    if (Error error = readDeviceModule(bitcode, context).moveInto(input))
      return error;
    noteInput(*input);
    Expected<Toolkit> toolkit = Toolkit::find(options.cudaPath);
    if (!toolkit)
      return toolkit.takeError();
    auto fatBinary =
        FatBinaryBuilder::create(*toolkit, bitcode.getBufferIdentifier(), options.saveTemps);
    if (!fatBinary)
      return fatBinary.takeError();

    for (const Target target : options.targets) {
      // A build uses up its module.
      std::unique_ptr<Module> module = input ? std::exchange(input, nullptr) : readAgain();
      if (Error error = compileFor(target, std::move(module), **fatBinary);
          error || hasErrors(context))
        return error;
    }
    auto assembled = (*fatBinary)->finish();
    if (!assembled)
      return handleErrors(assembled.takeError(), [&](std::unique_ptr<AssemblerError> error) {
        return reportRejectedPtx(*readAgain(), error->architecture, error->ptx, error->message())
                   ? Error::success()
                   : Error(std::move(error));
      });
    noteAssembled(*assembled);
    return Error::success();
  }

  DeviceCode code;

private:
  void noteInput(Module& input) {
    options = Options::of(input);
    level = debugLevelOf(input);
    for (const Function* root : rootsOf(input)) {
      if (isExport(*root)) {
        code.exportStackBytes[*attributeOf(*root, mark::exported)] = 0;
        continue;
      }
      const StringRef name = *attributeOf(*root, mark::kernel);
      code.kernels[name] = readDescription(*root);
      code.kernels[name].symbol = deviceSymbolOf(*root);
      if (root->hasFnAttribute(mark::importer))
        importers.insert(name);
    }
  }

  std::unique_ptr<Module> readAgain() { return cantFail(readDeviceModule(bitcode, context)); }

  Error compileFor(Target target, std::unique_ptr<Module> input, FatBinaryBuilder& fatBinary) {
    const Build wanted = level == DebugLevel::Variables ? Build::ForDebugger
                         : maySkipPasses(context)       ? Build::Bisected
                                                        : Build::Optimized;
    std::unique_ptr<DeviceBuild> built;
    {
      const SuspendBisection runsAll(context);
      built = std::make_unique<DeviceBuild>(std::move(input), target, Build::Optimized);
    }
    if (wanted != Build::Optimized && !hasErrors(context)) {
      input = readAgain();
      dropPtxThatIsNotIn(built->module(), *input);
      built = std::make_unique<DeviceBuild>(std::move(input), target, wanted);
    }
    if (hasErrors(context))
      return Error::success();

    Module& device = built->module();
    noteBuilt(device, built->analyses());
    if (level == DebugLevel::None)
      StripDebugInfo(device);
    if (Error error =
            fatBinary.keep(target.name() + ".ll", [&](raw_ostream& out) { out << device; }))
      return error;
    // Even without -kiln-verify: the code generator may turn invalid IR into wrong code.
    verifyAfter(device, Stage::Lower, Verify::OnlyIr);
    if (hasErrors(context))
      return Error::success();
    return fatBinary.add(target.name(), emitPtx(device, built->machine()), level,
                         isRelocatable(device));
  }

  /// A build that can fail on any architecture is passed a report; the others' code ignores it.
  void noteBuilt(Module& device, ModuleAnalysisManager& analyses) {
    code.extendsPointerCalls |= extendsPointerCalls(device);
    if (!code.exportStackBytes.empty())
      for (const GlobalValue* reader : ReferenceGraph(device).reaching(readsSharedBytes))
        if (const auto symbol = attributeOf(*reader, mark::exported))
          code.exportsReadingSharedBytes.insert(*symbol);
    for (Function* root : rootsOf(device)) {
      const bool growsStack = root->hasFnAttribute(mark::growsStack);
      if (isExport(*root)) {
        if (growsStack)
          code.exportStackBytes[*attributeOf(*root, mark::exported)] = options.stackBytes;
        continue;
      }
      core::kernel& description = code.kernels[*attributeOf(*root, mark::kernel)];
      std::optional<Variant> variant = variantOf(*root, analyses);
      if (root->hasFnAttribute(mark::canFail)) {
        description.can_fail = true;
        if (variant)
          variant->description.hidden_arguments.push_back(core::hidden_argument::failure_report);
        else if (!is_contained(description.hidden_arguments, core::hidden_argument::failure_report))
          description.hidden_arguments.push_back(core::hidden_argument::failure_report);
        if (growsStack)
          description.reserved_stack_bytes = options.stackBytes;
      }
      if (variant) {
        recordVariant(std::move(*variant), description);
      } else {
        noteFindings(descriptionOf(*root, analyses), description);
        noteReach(descriptionOf(*root, analyses), description);
        noteTensorSources(descriptionOf(*root, analyses), description);
      }
    }
  }

  /// A launch does not know which architecture's code it has, so all must agree.
  void noteFindings(const core::kernel& built, core::kernel& description) {
    const bool isFirst = builtBefore.insert(description.symbol).second;
    description.ignores_block = built.ignores_block && (isFirst || description.ignores_block);
    const bool agrees = isFirst || description.width_bound == built.width_bound;
    description.width_bound = agrees ? built.width_bound : std::nullopt;
    for (const auto list : {&core::kernel::accessed_pointers, &core::kernel::unwritten_pointers}) {
      if (isFirst)
        description.*list = built.*list;
      erase_if(description.*list, [&](uint32_t leaf) { return !is_contained(built.*list, leaf); });
    }
  }

  static void noteReach(const core::kernel& built, core::kernel& description) {
    const core::reach_table reach = built.reach.value_or(core::reach_table());
    description.reach = description.reach.value_or(reach) == reach ? reach : core::reach_table();
  }

  /// If two architectures want different tensor maps, the launch gives neither any.
  void noteTensorSources(const core::kernel& built, core::kernel& description) {
    if (!built.tiles || built.tiles->sources.empty())
      return;
    if (haveTensorSources.insert(description.symbol).second)
      description.tiles->sources = built.tiles->sources;
    else if (description.tiles->sources != built.tiles->sources)
      description.tiles->sources.clear();
  }

  void noteAssembled(FatBinaryBuilder::Result& assembled) {
    code.fatBinary = std::move(assembled.image);
    for (auto& [symbol, bytes] : code.exportStackBytes)
      bytes += assembled.totalFrameBytes;
    for (auto& [name, description] : code.kernels) {
      // The last call that the budget allows may be followed by any that do not recur.
      if (description.reserved_stack_bytes != 0 || importers.contains(name))
        description.reserved_stack_bytes += assembled.allFrameBytes.lookup(description.symbol);
      description.resources = assembled.resources.lookup(description.symbol);
      if (description.variants.empty() || description.reach == core::reach_table())
        description.reach.reset();
      for (core::variant& variant : description.variants)
        variant.resources = assembled.resources.lookup(variant.symbol);
    }
  }

  MemoryBufferRef bitcode;
  LLVMContext& context;
  Options options;
  DebugLevel level = DebugLevel::None;
  StringSet<> importers;
  StringSet<> builtBefore;
  StringSet<> haveTensorSources;
};

} // namespace

std::optional<DeviceCode> compileDevice(MemoryBufferRef bitcode, LLVMContext& context) {
  Compiler compiler(bitcode, context);
  if (Error error = compiler.run())
    context.diagnose(Diagnostic(DS_Error, {{{}, toString(std::move(error))}}));
  return hasErrors(context) ? std::nullopt : std::optional(std::move(compiler.code));
}

} // namespace kiln
