#include "passes/program/ProgramReach.h"

#include "passes/analysis/Reachability.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ir/Variables.h"
#include "passes/program/Needs.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace kiln {
namespace {

/// The counters are the host's, and no other object can name them.
void dropCoverage(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (isa<InstrProfInstBase>(instruction))
      instruction.eraseFromParent();
}

class Walk {
public:
  explicit Walk(const Program& program) : program(program) {}

  Expected<ProgramReach> from(ArrayRef<Function*> kernels) {
    for (Function* entry : kernels)
      add(*entry);
    for (size_t next = 0; next < reach.size(); ++next)
      if (const auto [mentioned, chosen] = reach.begin()[next]; mentioned == chosen)
        if (Error error = visit(*chosen))
          return error;
    return std::move(reach);
  }

private:
  GlobalValue& choose(GlobalValue& value) {
    if (value.hasLocalLinkage())
      return value;
    GlobalValue*& chosen = byName[value.getName()];
    if (chosen)
      return *chosen;
    // Any copy of an inline function will do, and the nearest makes no other file matter.
    const bool isNearest = value.hasLinkOnceODRLinkage() || isProvidedByKiln(value);
    GlobalValue* const linked = isNearest ? nullptr : program.definitionOf(value.getName());
    return *(chosen = linked ? linked : &value);
  }

  GlobalValue& add(GlobalValue& value) {
    GlobalValue& chosen = choose(value);
    reach.insert({&value, &chosen});
    reach.insert({&chosen, &chosen});
    return chosen;
  }

  void addAll(Constant* constant) {
    GlobalSet globals;
    if (constant)
      collectGlobals(*constant, globals);
    for (GlobalValue* global : globals)
      add(*global);
  }

  Error checkType(const CallBase& call) {
    auto* const declared = dyn_cast<Function>(call.getCalledOperand());
    const GlobalValue* const defined = declared ? reach.lookup(declared) : nullptr;
    if (defined == declared || defined->getValueType() == call.getFunctionType())
      return Error::success();
    return createStringError(siteOf(call) + ": '" + displayName(*declared) + "' is defined in " +
                             defined->getParent()->getSourceFileName() +
                             " with other parameters or another result than it is called with "
                             "here; declare it in a header that both files include");
  }

  Error visitFunction(Function& function) {
    dropCoverage(function);
    addAll(function.hasPersonalityFn() ? function.getPersonalityFn() : nullptr);
    for (Instruction& instruction : instructions(function)) {
      for (Value* operand : instruction.operand_values())
        addAll(dyn_cast<Constant>(operand));
      if (const auto* call = dyn_cast<CallBase>(&instruction))
        if (Error error = checkType(*call))
          return error;
    }
    return Error::success();
  }

  Error visit(GlobalValue& value) {
    if (Error error = joinErrors(value.getParent()->materializeMetadata(), value.materialize()))
      return error;
    if (auto* function = dyn_cast<Function>(&value))
      return visitFunction(*function);
    if (auto* variable = dyn_cast<GlobalVariable>(&value))
      addAll(contentsToCopy(*variable));
    else if (auto* alias = dyn_cast<GlobalAlias>(&value))
      addAll(alias->getAliasee());
    return Error::success();
  }

  const Program& program;
  ProgramReach reach;
  StringMap<GlobalValue*> byName;
};

} // namespace

Constant* contentsToCopy(GlobalVariable& variable) {
  if (Constant* value = initializerForKernels(variable))
    return value;
  // A private one is the compiler's own, such as a sanitizer's note of a line.
  return variable.hasInitializer() && (variableSymbolOf(variable) || variable.hasPrivateLinkage())
             ? variable.getInitializer()
             : nullptr;
}

Expected<ProgramReach> reachedInProgram(const Program& program, ArrayRef<Function*> kernels) {
  return Walk(program).from(kernels);
}

} // namespace kiln
