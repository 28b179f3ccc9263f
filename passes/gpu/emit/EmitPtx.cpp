#include "passes/gpu/emit/EmitPtx.h"

#include "passes/Passes.h"
#include "passes/gpu/batches/Batches.h"
#include "passes/gpu/emit/FileDirectives.h"
#include "passes/gpu/toolkit/TargetMachine.h"
#include "passes/gpu/variants/NarrowIndices.h"
#include "passes/gpu/workarounds/Workarounds.h"
#include "passes/ir/Marks.h"
#include "passes/ir/Stages.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/CodeGen/StackProtector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace kiln {
namespace {

/// Runs one of Kiln's steps, which keeps the control flow, among the code generator's passes.
template <void Step(Function&)>
struct Interlude final : FunctionPass {
  static inline char id = 0;
  Interlude() : FunctionPass(id) {}
  StringRef getPassName() const override { return "Kiln's workarounds"; }
  void getAnalysisUsage(AnalysisUsage& usage) const override {
    usage.setPreservesCFG();
    usage.addPreserved<StackProtector>(); // which cannot be scheduled again
  }
  bool runOnFunction(Function& function) override {
    Step(function);
    return true;
  }
};

/// The time of `slsr` grows with the square of a function's length, so it must pass over a long
/// one. A pass does that for a function that is marked `optnone`.
constexpr unsigned maxReducedInstructions = 2000;

void spareIfLong(Function& function) {
  if (function.hasOptNone() || function.getInstructionCount() <= maxReducedInstructions)
    return;
  function.addFnAttr(Attribute::OptimizeNone);
  function.addFnAttr(mark::spared);
}

/// The vectoriser compares many pairs of addresses, but joins accesses only if the first is aligned
/// for all. It can give a variable more alignment, but not the memory behind an argument.
void spareIfNothingJoins(Function& function) {
  const auto mayLead = [&](const Instruction& access) {
    const Value* address = getLoadStorePointerOperand(&access);
    return address && (!isa<Argument>(getUnderlyingObject(address)) ||
                       getLoadStoreAlignment(&access).value() >
                           function.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)));
  };
  if (none_of(instructions(function), mayLead))
    spareIfLong(function);
}

void stopSparing(Function& function) {
  if (!function.hasFnAttribute(mark::spared))
    return;
  function.removeFnAttr(Attribute::OptimizeNone);
  function.removeFnAttr(mark::spared);
}

/// NVPTX offers no place for other passes in its pipeline, so they are slipped in as it is built.
class CodeGenerator final : public legacy::PassManager {
public:
  void add(Pass* pass) override {
    const PassInfo* info = Pass::lookupPassInfo(pass->getPassID());
    const StringRef name = info ? info->getPassArgument() : "";
    if (name == "loop-reduce")
      PassManager::add(new Interlude<hideWalks>);
    if (name == "nvptx-lower-aggr-copies")
      PassManager::add(new Interlude<narrowIndicesOf>);
    if (Pass* guard = createGuardFor(name)) {
      PassManager::add(guard);
      ++guards;
    }
    if (name == "slsr")
      PassManager::add(new Interlude<spareIfLong>);
    if (name == "load-store-vectorizer")
      PassManager::add(new Interlude<spareIfNothingJoins>);
    PassManager::add(pass);
    if (name == "slsr" || name == "load-store-vectorizer")
      PassManager::add(new Interlude<stopSparing>);
  }

  /// A pass that another LLVM has renamed would run unguarded.
  bool guardsAll(CodeGenOptLevel level) const {
    return guards == (level == CodeGenOptLevel::None ? 1 : 6);
  }

private:
  static Pass* createGuardFor(StringRef name) {
    if (name == "infer-address-spaces")
      return new Interlude<workAroundBeforeInference>;
    if (is_contained({"separate-const-offset-from-gep", "slsr", "load-store-vectorizer"}, name))
      return new Interlude<workAroundBeforeAddresses>;
    if (name == "nary-reassociate")
      return new Interlude<workAroundBeforeReassociation>;
    if (name == "nvptx-lower-aggr-copies") // the last to change the IR much
      return new Interlude<workAroundBeforeSelection>;
    return nullptr;
  }

  unsigned guards = 0;
};

} // namespace

std::string emitPtx(Module& module, TargetMachine& target) {
  const TimeTraceScope scope(nameOf(Stage::Emit));
  workAroundOnModule(module);
  SmallString<0> text;
  raw_svector_ostream stream(text);
  CodeGenerator passes;
  passes.add(new TargetLibraryInfoWrapperPass(deviceTriple()));
  target.addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::AssemblyFile);
  if (!passes.guardsAll(target.getOptLevel()))
    reportFatalInternalError(
        "this LLVM's code generator lacks a pass that Kiln's workarounds need");
  passes.run(module);
  return workAroundOnPtx(respellFileDirectives(text));
}

void printPtx(Module& module, ModuleAnalysisManager& /*analyses*/) {
  module.setTargetTriple(deviceTriple());
  module.setDataLayout(deviceDataLayout());
  outs() << emitPtx(module, *createTargetMachine(Target::of(module)));
}

} // namespace kiln
