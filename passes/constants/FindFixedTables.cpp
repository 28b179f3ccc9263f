// C libraries often leave `const` off their tables. A `static` variable that the file only ever
// reads has the same value for kernels as for the host.
//
//   @table = internal global [4 x i8] c"\03\01\02\00"                       ; before
//   @table = internal global [4 x i8] c"\03\01\02\00", !kiln.value !{…}     ; after
//
// `kiln-outline` then makes a constant of it. Its address may pass through local variables and
// through calls of functions that the file defines, but must go nowhere else.
#include "passes/Passes.h"
#include "passes/analysis/AddressWalk.h"
#include "passes/analysis/Reachability.h"
#include "passes/ir/Kernels.h"
#include "passes/ir/Options.h"
#include "passes/ir/StaticGuards.h"
#include "passes/ir/Variables.h"

using namespace llvm;

namespace kiln {
namespace {

bool isFixed(const GlobalVariable& variable) {
  return variable.hasLocalLinkage() && !variable.isConstant() && !variable.isThreadLocal() &&
         !variable.hasSection() && !variable.isExternallyInitialized() &&
         !variable.getMetadata(mark::evaluated) && !variableSymbolOf(variable) &&
         !attributeOf(variable, mark::shared) && symbolGuardedBy(variable).empty() &&
         isOnlyRead(variable);
}

/// Whether it was not known to be fixed before.
bool markIfFixed(GlobalValue& value) {
  auto* const variable = dyn_cast<GlobalVariable>(&value);
  if (!variable || !isFixed(*variable))
    return false;
  setValueForKernels(*variable, *variable->getInitializer());
  return true;
}

} // namespace

void findFixedTables(Module& module, ModuleAnalysisManager& /*analyses*/) {
  const Options options = Options::of(module);
  if (options.isLinkStep)
    return; // it sees only a part of each file
  if (options.wholeProgram) {
    for_each(module.globals(), markIfFixed);
    return;
  }
  // A table may point to functions that use further ones.
  for (bool grew = true; std::exchange(grew, false);)
    for (GlobalValue* value : reachedByKernels(module))
      grew |= markIfFixed(*value);
}

} // namespace kiln
