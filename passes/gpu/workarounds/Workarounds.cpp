#include "passes/gpu/workarounds/Workarounds.h"

#include "passes/gpu/workarounds/PtxFunction.h"
#include "passes/ir/Kernels.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/InferAddressSpaces.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Vectorize/LoadStoreVectorizer.h"

using namespace llvm;

namespace kiln {
namespace {

enum class Workaround : uint8_t {
#define KILN_ON_MODULE(NAME, FUNCTION) FUNCTION,
#define KILN_AFTER_CLANG KILN_ON_MODULE
#define KILN_BEFORE_COMBINING KILN_ON_MODULE
#define KILN_BEFORE_INFERENCE KILN_ON_MODULE
#define KILN_BEFORE_ADDRESSES KILN_ON_MODULE
#define KILN_BEFORE_REASSOCIATION KILN_ON_MODULE
#define KILN_BEFORE_SELECTION KILN_ON_MODULE
#define KILN_ON_PTX KILN_ON_MODULE
#include "passes/gpu/workarounds/Workarounds.def"
};

cl::list<Workaround> skipped("kiln-skip-workaround", cl::Hidden, cl::CommaSeparated,
                             cl::desc("Workarounds to leave out, for tests"),
                             cl::ValuesClass({
#define KILN_ON_MODULE(NAME, FUNCTION) clEnumValN(Workaround::FUNCTION, NAME, ""),
#define KILN_AFTER_CLANG KILN_ON_MODULE
#define KILN_BEFORE_COMBINING KILN_ON_MODULE
#define KILN_BEFORE_INFERENCE KILN_ON_MODULE
#define KILN_BEFORE_ADDRESSES KILN_ON_MODULE
#define KILN_BEFORE_REASSOCIATION KILN_ON_MODULE
#define KILN_BEFORE_SELECTION KILN_ON_MODULE
#define KILN_ON_PTX KILN_ON_MODULE
#include "passes/gpu/workarounds/Workarounds.def"
                             }));

#define KILN_APPLY(NAME, FUNCTION)                                                                 \
  if (!is_contained(skipped, Workaround::FUNCTION))                                                \
    FUNCTION(subject);

template <void Step(Function&)>
struct Prelude : PassInfoMixin<Prelude<Step>> {
  static PreservedAnalyses run(Function& function, FunctionAnalysisManager& /*analyses*/) {
    Step(function);
    return PreservedAnalyses::allInSet<CFGAnalyses>();
  }
};

template <void Step(Function&), class Pass>
void registerGuarded(PassBuilder& builder, StringLiteral ownName) {
  builder.registerPipelineParsingCallback(
      [=](StringRef name, FunctionPassManager& passes, ArrayRef<PassBuilder::PipelineElement>) {
        if (name != ownName)
          return false;
        passes.addPass(Prelude<Step>());
        passes.addPass(Pass());
        passes.addPass(InstSimplifyPass()); // takes the disguises off again
        return true;
      });
}

struct WorkAroundClang : PassInfoMixin<WorkAroundClang> {
  static bool isRequired() { return true; }
  static PreservedAnalyses run(Module& module, ModuleAnalysisManager& /*analyses*/) {
    for (Function& subject : module) {
#define KILN_AFTER_CLANG KILN_APPLY
#include "passes/gpu/workarounds/Workarounds.def"
    }
    return PreservedAnalyses::none();
  }
};

} // namespace

void addWorkaroundsForClang(ModulePassManager& passes) { passes.addPass(WorkAroundClang()); }

void workAroundOnModule(Module& subject) {
#define KILN_ON_MODULE KILN_APPLY
#include "passes/gpu/workarounds/Workarounds.def"
}

void workAroundBeforeInference(Function& subject) {
#define KILN_BEFORE_INFERENCE KILN_APPLY
#include "passes/gpu/workarounds/Workarounds.def"
}

void workAroundBeforeAddresses(Function& subject) {
#define KILN_BEFORE_ADDRESSES KILN_APPLY
#include "passes/gpu/workarounds/Workarounds.def"
}

void workAroundBeforeReassociation(Function& subject) {
#define KILN_BEFORE_REASSOCIATION KILN_APPLY
#include "passes/gpu/workarounds/Workarounds.def"
}

void workAroundBeforeSelection(Function& subject){
#define KILN_BEFORE_SELECTION KILN_APPLY
#include "passes/gpu/workarounds/Workarounds.def"
}

std::string workAroundOnPtx(StringRef ptx) {
  return rewritePtx(ptx, [](PtxFunction& subject) {
#define KILN_ON_PTX KILN_APPLY
#include "passes/gpu/workarounds/Workarounds.def"
  });
}

void guardCombining(PassBuilder& builder) {
  PassInstrumentationCallbacks* callbacks = builder.getPassInstrumentationCallbacks();
  if (!callbacks)
    return;
  callbacks->registerBeforeNonSkippedPassCallback([](StringRef pass, Any unit) {
    if (pass != InstCombinePass::name())
      return;
    auto& subject = const_cast<Function&>(*any_cast<const Function*>(unit));
    if (!subject.getParent()->getTargetTriple().isNVPTX() && !isOutlined(subject))
      return;
#define KILN_BEFORE_COMBINING KILN_APPLY
#include "passes/gpu/workarounds/Workarounds.def"
  });
}

void registerGuardedPasses(PassBuilder& builder) {
  registerGuarded<workAroundBeforeInference, InferAddressSpacesPass>(builder, "kiln-infer-spaces");
  registerGuarded<workAroundBeforeAddresses, LoadStoreVectorizerPass>(builder, "kiln-vectorize");
}

} // namespace kiln
