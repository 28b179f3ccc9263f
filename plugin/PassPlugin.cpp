#include "plugin/PassPlugin.h"

#include "passes/Pipeline.h"
#include "passes/ir/Options.h"
#include "passes/ir/Variables.h"
#include "plugin/DiagnosticBridge.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace kiln {
namespace {

/// With both -fplugin and -fpass-plugin, the front end's pipeline is the one with diagnostics.
bool frontEndAddsPasses = false;

struct CallbackPass : PassInfoMixin<CallbackPass> {
  explicit CallbackPass(std::function<void(Module&)> callback) : callback(std::move(callback)) {}
  PreservedAnalyses run(Module& module, ModuleAnalysisManager& /*analyses*/) const {
    callback(module);
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }

  std::function<void(Module&)> callback;
};

/// Errors name a line even without -g. Returns whether the lines are there for that alone.
bool trackLines(clang::CodeGenOptions& options) {
  const bool forCoverage = !options.CoverageNotesFile.empty() || !options.CoverageDataFile.empty();
  if (options.getDebugInfo() != codegenoptions::NoDebugInfo || forCoverage)
    return false;
  options.setDebugInfo(codegenoptions::LocTrackingOnly);
  return true;
}

} // namespace

void addPassesTo(clang::CompilerInstance& compiler,
                 const std::shared_ptr<const DirectSettings>& settings) {
  frontEndAddsPasses = true;
  const bool ownsLines = trackLines(compiler.getCodeGenOpts());
  const auto addPasses = [=, &compiler](ModulePassManager& passes, OptimizationLevel) {
    passes.addPass(CallbackPass([settings, &compiler](Module& module) {
      bridgeDiagnostics(module.getContext(), compiler);
      for (const std::string& option : settings->options)
        Options::record(module, option);
      for (const std::string& symbol : settings->immutables)
        markImmutable(module, symbol);
      if (timeTraceProfilerEnabled())
        Options::record(module,
                        "trace-granularity=" +
                            std::to_string(compiler.getFrontendOpts().TimeTraceGranularity));
    }));
    addPipeline(passes);
    if (ownsLines)
      passes.addPass(CallbackPass(StripDebugInfo));
  };
  compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back([=](PassBuilder& builder) {
    registerPassNames(builder);
    builder.registerPipelineStartEPCallback(addPasses);
    addLatePasses(builder);
  });
}

} // namespace kiln

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "kiln", LLVM_VERSION_STRING, [](PassBuilder& builder) {
            if (kiln::frontEndAddsPasses)
              return;
            kiln::registerPassNames(builder);
            kiln::addLatePasses(builder);
            builder.registerPipelineStartEPCallback(
                [](ModulePassManager& passes, OptimizationLevel) { kiln::addPipeline(passes); });
          }};
}
