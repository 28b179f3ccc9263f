// Reports each mark that optimisation left (see Unsupported.h), and each use of something that has
// no definition, with the calls that lead to it.
#include "passes/Passes.h"
#include "passes/device/Math.h"
#include "passes/device/Unsupported.h"
#include "passes/failures/Failure.h"
#include "passes/support/Diagnostic.h"
#include "passes/support/Reachability.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace kiln {
namespace {

/// The undefined globals that `instruction` mentions, itself or through constant tables.
SmallVector<GlobalValue*> missingOperands(Instruction& instruction) {
  GlobalSet mentioned;
  for (Value* operand : instruction.operand_values())
    if (auto* constant = dyn_cast<Constant>(operand))
      collectGlobals(*constant, mentioned);
  for (size_t next = 0; next < mentioned.size(); ++next)
    if (auto* table = dyn_cast<GlobalVariable>(mentioned[next]); table && table->hasInitializer())
      collectGlobals(*table->getInitializer(), mentioned);
  return to_vector(
      make_filter_range(mentioned, [](GlobalValue* value) { return isMissing(*value); }));
}

class Reporter {
public:
  void check(Instruction& instruction) {
    if (const auto* call = dyn_cast<CallBase>(&instruction);
        call && call->hasFnAttr(unsupportedMark)) {
      reportOnce(instruction, call->getFnAttr(unsupportedMark).getValueAsString().str());
      return;
    }
    for (const GlobalValue* missing : missingOperands(instruction)) {
      if (isa<Function>(missing))
        reportOnce(instruction, "'" + displayName(*missing) +
                                    "' has no device definition; a kernel can call only what is "
                                    "defined in its translation unit");
      else if (!unmarkedVariableUse.first)
        unmarkedVariableUse = {&instruction, missing};
    }
  }

  /// A variable that is reached through a table has no mark of its own.
  void finish(const Module& module) const {
    if (const auto [use, variable] = unmarkedVariableUse; use && !hasErrors(module))
      report(*use, DS_Error,
             "'" + displayName(*variable) +
                 "' is a variable of the host, which a kernel cannot use");
  }

private:
  /// Inlining and unrolling copy an instruction, but the user has one line to fix.
  void reportOnce(const Instruction& where, const std::string& message) {
    const unsigned column = where.getDebugLoc() ? where.getDebugLoc().getCol() : 0;
    if (reported.insert(siteOf(where) + ":" + utostr(column) + message).second)
      report(where, DS_Error, message);
  }

  StringSet<> reported;
  std::pair<const Instruction*, const GlobalValue*> unmarkedVariableUse;
};

} // namespace

bool isMissing(const GlobalValue& value) {
  // Dynamic shared memory is defined by the launch.
  if (value.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED)
    return false;
  const auto* function = dyn_cast<Function>(&value);
  return value.isDeclaration() && !(function && function->isIntrinsic()) &&
         !value.getName().starts_with(libdevicePrefix) && value.getName() != failFunction;
}

void reportUnsupported(Module& module) {
  Reporter reporter;
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      reporter.check(instruction);
  reporter.finish(module);
}

} // namespace kiln
