// Two mistakes would pass on the CPU back end, where a tagged variable is an ordinary one, and go
// wrong on a GPU: a kernel that writes a constant variable, and host code that goes around
// `read_variable` and `write_variable`. An access through a pointer that was passed on is not seen.
#include "passes/Passes.h"
#include "passes/analysis/Reachability.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ir/Variables.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace kiln {
namespace {

ModRefInfo effectOf(const Use& use) {
  const User* user = use.getUser();
  if (isa<LoadInst>(user) || (isa<MemTransferInst>(user) && use.getOperandNo() == 1))
    return ModRefInfo::Ref;
  const bool writes =
      isa<StoreInst>(user)
          ? use.getOperandNo() == 1
          : isa<AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(user) && use.getOperandNo() == 0;
  return writes ? ModRefInfo::Mod : ModRefInfo::NoModRef;
}

struct DeviceCode {
  GlobalSet certain;
  GlobalSet possible;
};

void check(const GlobalVariable& variable, const Value& address, const DeviceCode& deviceCode) {
  for (const Use& use : address.uses()) {
    if (isa<GEPOperator>(use.getUser()))
      check(variable, *use.getUser(), deviceCode);
    const ModRefInfo effect = effectOf(use);
    if (isNoModRef(effect))
      continue;
    auto& access = cast<Instruction>(*use.getUser());
    const std::string name = "'" + displayName(variable) + "'";
    if (deviceCode.certain.contains(access.getFunction())) {
      if (isModSet(effect) && isConstantVariable(variable))
        report(access, DS_Error,
               name +
                   " is in constant memory, which a kernel cannot write; make it [[kiln::device]]");
    } else if (!deviceCode.possible.contains(access.getFunction()) &&
               access.getFunction()->getSection() != ".text.startup" && // its initialiser
               (isModSet(effect) || !isConstantVariable(variable))) {
      report(access, DS_Warning,
             "host code does not reach the GPU's " + name +
                 " this way; use kiln::" + (isModSet(effect) ? "write_variable" : "read_variable"));
    }
  }
}

} // namespace

void checkVariableAccess(Module& module, ModuleAnalysisManager& /*analyses*/) {
  std::optional<DeviceCode> deviceCode;
  for (const GlobalVariable& variable : module.globals()) {
    if (!variableSymbolOf(variable) || variable.isConstant())
      continue;
    if (!deviceCode)
      deviceCode = {reachedByKernels(module), mayBeReachedByKernels(module)};
    check(variable, variable, *deviceCode);
  }
}

} // namespace kiln
