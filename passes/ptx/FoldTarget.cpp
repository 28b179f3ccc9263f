// Answers the questions of `kiln::target`, and drops the branches that the answers rule out. This
// is the first thing that a back end does with its copy, so no check sees another's code, and no
// pass spends time on it. It must therefore work on unoptimised IR, where the answer passes through
// variables and small functions.
//
//   %sm = call i32 @__kiln_target_sm()        ; before
//   br (icmp sge i32 %sm, 80), %fast, %plain
//
//   br label %plain                           ; after, for sm_75
#include "passes/Passes.h"
#include "passes/analysis/Descriptions.h"
#include "passes/analysis/Reachability.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ir/InlinePtx.h"
#include "passes/ir/Kernels.h"
#include "passes/ir/Target.h"
#include "passes/ptx/Statement.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace kiln {
namespace {

using Functions = SetVector<Function*>;

constexpr StringLiteral askCapability = "__kiln_target_sm";
constexpr StringLiteral askExactness = "__kiln_target_is_exact";

/// Replaces the calls of `name` in the functions that are `chosen`, and adds those to `changed`.
void replaceCalls(Module& module, StringRef name, function_ref<bool(const Function&)> chosen,
                  function_ref<Value*(CallBase&)> replacement, Functions* changed = nullptr) {
  Function* const placeholder = module.getFunction(name);
  if (!placeholder)
    return;
  for (CallBase* call : callsOf(*placeholder)) {
    if (!chosen(*call->getFunction()))
      continue;
    if (changed)
      changed->insert(call->getFunction());
    if (replacement)
      call->replaceAllUsesWith(replacement(*call));
    call->eraseFromParent();
  }
  if (placeholder->use_empty())
    placeholder->eraseFromParent();
}

/// Gives the functions that asked.
Functions answer(Module& module, std::optional<Target> gpu,
                 function_ref<bool(const Function&)> chosen) {
  Functions asking;
  const auto answerWith = [&](StringRef question, unsigned value) {
    replaceCalls(
        module, question, chosen,
        [&](CallBase& call) { return ConstantInt::get(call.getType(), value); }, &asking);
  };
  answerWith(askCapability, gpu ? gpu->capability : 0);
  answerWith(askExactness, gpu && gpu->reach == Target::Reach::Exact);
  replaceCalls(module, ptxNotice, chosen, nullptr);
  replaceCalls(module, "__kiln_shared_address", chosen, [&](CallBase& call) {
    IRBuilder<> builder(&call);
    const unsigned space = gpu ? NVPTXAS::ADDRESS_SPACE_SHARED : NVPTXAS::ADDRESS_SPACE_GENERIC;
    return builder.CreatePtrToInt(
        builder.CreateAddrSpaceCast(call.getArgOperand(0), builder.getPtrTy(space)),
        call.getType());
  });
  return asking;
}

/// The integer that is all which is ever stored in `variable`, or null.
ConstantInt* onlyValueOf(const AllocaInst& variable) {
  ConstantInt* only = nullptr;
  for (const User* user : variable.users()) {
    if (isa<LifetimeIntrinsic>(user) || (isa<LoadInst>(user) && cast<LoadInst>(user)->isSimple()))
      continue;
    const auto* store = dyn_cast<StoreInst>(user);
    auto* value = store ? dyn_cast<ConstantInt>(store->getOperand(0)) : nullptr;
    if (!value || (only && only != value))
      return nullptr;
    only = value;
  }
  return only;
}

ConstantInt* valueOf(Instruction& instruction) {
  if (auto* load = dyn_cast<LoadInst>(&instruction)) {
    const auto* variable = dyn_cast<AllocaInst>(load->getPointerOperand());
    ConstantInt* const value = variable ? onlyValueOf(*variable) : nullptr;
    return value && value->getType() == load->getType() ? value : nullptr;
  }
  if (const auto* hint = dyn_cast<IntrinsicInst>(&instruction);
      hint && hint->getIntrinsicID() == Intrinsic::expect)
    return dyn_cast<ConstantInt>(hint->getArgOperand(0));
  if (isa<CallBase>(instruction))
    return nullptr;
  return dyn_cast_or_null<ConstantInt>(
      simplifyInstruction(&instruction, instruction.getDataLayout()));
}

/// Variables stay in memory, for a debugger.
void foldBranches(Function& function) {
  for (bool changed = true; changed;) {
    changed = removeUnreachableBlocks(function); // which also folds branches on constants
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (ConstantInt* value =
              instruction.getType()->isIntegerTy() ? valueOf(instruction) : nullptr) {
        instruction.replaceAllUsesWith(value);
        instruction.eraseFromParent();
        changed = true;
      }
    }
  }
}

/// Whether `function` is like `bool has_tiles() { return kiln::target::sm() >= 80; }`.
bool onlyComputesAnswer(const Function& function) {
  constexpr unsigned maxInstructions = 100;
  return function.getReturnType()->isIntegerTy() &&
         function.getInstructionCount() <= maxInstructions &&
         none_of(instructions(function), [](const Instruction& each) {
           return isa<CallBase>(each) && !isa<IntrinsicInst>(each);
         });
}

void fold(Module& module, std::optional<Target> gpu, ModuleAnalysisManager& analyses) {
  Functions pending = answer(module, gpu, isOutlined);
  if (pending.empty())
    return;
  while (!pending.empty()) {
    Function& function = *pending.pop_back_val();
    foldBranches(function);
    if (!onlyComputesAnswer(function))
      continue;
    for (CallBase* call : callsOf(function)) {
      Function* const caller = call->getFunction();
      InlineFunctionInfo info;
      if (InlineFunction(*call, info).isSuccess())
        pending.insert(caller);
    }
  }
  prune(module, analyses);
}

/// A pointer that no GPU's branch writes through may be written in the CPU's.
void forgetUnwrittenPointers(Module& module, ModuleAnalysisManager& analyses) {
  if (!module.getFunction(askCapability) && !module.getFunction(askExactness))
    return;
  const GlobalSet asking = ReferenceGraph(module).reaching([](Function& function) {
    return is_contained({askCapability, askExactness}, function.getName());
  });
  for (Function* kernel : kernelsOf(module)) {
    if (!asking.contains(kernel))
      continue;
    core::kernel description = descriptionOf(*kernel, analyses);
    description.unwritten_pointers.clear();
    setDescription(*kernel, description);
  }
}

} // namespace

void foldGpuTarget(Module& module, ModuleAnalysisManager& analyses) {
  fold(module, Target::of(module), analyses);
}

void foldCpuTarget(Module& module, ModuleAnalysisManager& analyses) {
  forgetUnwrittenPointers(module, analyses);
  fold(module, std::nullopt, analyses);
}

// The host's own version of a helper must link, and must give no made-up result.
void foldHostTarget(Module& module, ModuleAnalysisManager& /*analyses*/) {
  answer(module, std::nullopt, [](const Function&) { return true; });
  for (Function& function : module) {
    for (CallInst* call : inlinePtxIn(function)) {
      IRBuilder<> builder(call);
      CallInst* const guard =
          callExternal(builder, "kiln_outside_kernel", builder.getVoidTy(),
                       {internString(module, "inline PTX"), internString(module, siteOf(*call))});
      guard->setDoesNotReturn();
      guard->setDoesNotThrow();
      call->replaceAllUsesWith(PoisonValue::get(call->getType()));
      call->eraseFromParent();
    }
  }
}

} // namespace kiln
