#include "passes/variants/FunctionOptimizer.h"

#include "passes/backend/Target.h"

using namespace llvm;

namespace kiln {

FunctionOptimizer::FunctionOptimizer(const Module& module)
    : target(createTargetMachine("sm_" + utostr(computeCapabilityOf(module)))),
      builder(target.get()) {
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, callGraphs, modules);
}

void FunctionOptimizer::run(Function& function, StringRef pipeline) {
  const auto [passes, isNew] = pipelines.try_emplace(pipeline);
  if (isNew)
    cantFail(builder.parsePassPipeline(passes->second, pipeline));
  functions.clear();
  passes->second.run(function, functions);
  functions.clear();
}

void FunctionOptimizer::exploitFacts(Function& function) {
  run(function, "instcombine<no-verify-fixpoint>,simplifycfg,early-cse<memssa>,"
                "loop-mssa(licm),gvn,dse,instcombine<no-verify-fixpoint>,simplifycfg");
}

void FunctionOptimizer::erase(Function& function) {
  functions.clear();
  function.eraseFromParent();
}

} // namespace kiln
