// A `const` object whose constructor is not `constexpr` starts as zeros, and the host fills it in
// before `main`. This runs that code now, so that kernels can have the value.
//
//   @g = global %Vector3f zeroinitializer "kiln-immutable"                   ; before
//   @g = global %Vector3f zeroinitializer, !kiln.value !{<{...}> <{...}>}    ; after
//
// `kiln-outline` then makes a constant of it for kernels. The host initialises its own, but see
// HostCopy.h. Where evaluation fails, the attribute's value says why.
#include "passes/Passes.h"
#include "passes/analysis/Reachability.h"
#include "passes/constants/HostCopy.h"
#include "passes/constants/Interpreter.h"
#include "passes/ir/Kernels.h"
#include "passes/ir/Options.h"
#include "passes/ir/StaticGuards.h"

using namespace llvm;

namespace kiln {
namespace {

/// The instructions that mention `value`, themselves or in a constant expression.
void collectMentions(Value& value, SmallVectorImpl<Instruction*>& mentions) {
  for (User* user : value.users()) {
    if (auto* instruction = dyn_cast<Instruction>(user))
      mentions.push_back(instruction);
    else if (isa<ConstantExpr>(user))
      collectMentions(*user, mentions);
  }
}

/// Where the initialiser of `variable` may start. Others that read it look much the same.
SetVector<BasicBlock*> candidatesFor(GlobalVariable& variable, GlobalVariable* guard) {
  SmallVector<Instruction*> mentions;
  collectMentions(guard ? *guard : variable, mentions);
  SetVector<BasicBlock*> starts;
  for (Instruction* mention : reverse(mentions)) {
    Function& function = *mention->getFunction();
    const auto* call = dyn_cast<CallBase>(mention);
    if (function.getName().starts_with("__cxx_global_var_init"))
      starts.insert(&function.getEntryBlock());
    else if (call && call->getCalledOperand()->getName() == "__cxa_guard_acquire")
      starts.insert(mention->getParent());
  }
  return starts;
}

class Evaluation {
public:
  /// Whether `variable` has a value now that it did not have before.
  bool evaluate(GlobalVariable& variable) {
    if (const std::string symbol = symbolGuardedBy(variable); !symbol.empty()) {
      GlobalVariable* guarded = variable.getParent()->getNamedGlobal(symbol);
      return guarded && evaluate(*guarded);
    }
    if (!attributeOf(variable, mark::immutable) || variable.isConstant() ||
        variable.getMetadata(mark::evaluated) || variable.isExternallyInitialized() ||
        !variable.hasInitializer() || !tried.insert(&variable).second)
      return false;
    GlobalVariable* guard = guardOf(variable);
    Constant* value = run(variable, guard);
    if (value)
      setValueForKernels(variable, *value);
    if (value && guard)
      setValueForKernels(*guard, *ConstantInt::get(guard->getValueType(), 1));
    return value != nullptr;
  }

  ArrayRef<HostCopy> hostCopiesInDoubt() const { return inDoubt; }

private:
  Constant* run(GlobalVariable& variable, GlobalVariable* guard) {
    const auto lookup = [&](GlobalVariable& other) {
      evaluate(other);
      return initializerForKernels(other);
    };
    Constant* untouched = nullptr;
    std::string obstacle;
    for (BasicBlock* start : candidatesFor(variable, guard)) {
      Interpreter interpreter(variable, guard, lookup);
      Constant* value = interpreter.run(*start);
      if (value && interpreter.wroteVariable()) {
        if (interpreter.usedFloatingPoint())
          inDoubt.push_back(
              {&variable, guard, value, interpreter.end(), interpreter.registeredDestructor()});
        return value;
      }
      if (value)
        untouched = value;
      else if (obstacle.empty() || interpreter.wroteVariable())
        obstacle = interpreter.obstacle();
    }
    // An initialiser may write nothing, but so does that of another variable.
    if (untouched && obstacle.empty())
      return untouched;
    variable.addAttribute(mark::immutable, obstacle);
    return nullptr;
  }

  DenseSet<const GlobalVariable*> tried;
  SmallVector<HostCopy> inDoubt;
};

} // namespace

void evaluateConstants(Module& module, ModuleAnalysisManager& /*analyses*/) {
  Evaluation evaluation;
  // A value may point to further variables.
  for (bool grew = true; grew;) {
    grew = false;
    for (GlobalValue* value : reachedByKernels(module))
      if (auto* variable = dyn_cast<GlobalVariable>(value))
        grew |= evaluation.evaluate(*variable);
  }
  for_each(evaluation.hostCopiesInDoubt(), giveValue);
  // Another file's kernel may reach any. The host's own code for those stays as it is.
  if (Options::of(module).wholeProgram)
    for (GlobalVariable* variable : to_vector(make_pointer_range(module.globals())))
      evaluation.evaluate(*variable);
}

} // namespace kiln
