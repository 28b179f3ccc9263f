#include "passes/analysis/Reachability.h"
#include "passes/ir/Kernels.h"
#include "passes/ir/Options.h"
#include "passes/program/Needs.h"
#include "passes/program/ProgramReach.h"
#include "passes/program/Units.h"

#include "llvm/ADT/IntEqClasses.h"

using namespace llvm;

namespace kiln {
namespace {

/// Stands for all functions, since a call through a pointer may go to any.
constexpr const void* anyFunction = nullptr;

class Ties {
public:
  Ties(const Program& program, size_t kernels) : program(program), groups(kernels) {}

  void add(unsigned kernel, const Function& entry, const ProgramReach& reach) {
    const auto tie = [&](const void* common) {
      groups.join(kernel, firstUsers.try_emplace(common, kernel).first->second);
    };
    if (readDescription(entry).loop)
      tie(entry.getParent());
    for (const auto [mentioned, chosen] : reach) {
      if (involvesFunctionPointers(*chosen))
        tie(anyFunction);
      if (auto* variable = dyn_cast<GlobalVariable>(chosen);
          variable && initializerForKernels(*variable))
        constants[chosen->hasLocalLinkage() ? chosen : program.definitionOf(chosen->getName())].add(
            kernel, *mentioned);
    }
  }

  /// Once all bodies are read, since only then are all uses known.
  IntEqClasses finish() {
    for (const Users& users : make_second_range(constants))
      if (any_of(users.mentions, [](const GlobalVariable* each) { return hasIdentity(*each); }))
        for (const unsigned kernel : users.kernels)
          groups.join(kernel, users.kernels.front());
    groups.compress();
    return groups;
  }

private:
  struct Users {
    void add(unsigned kernel, const GlobalValue& mention) {
      kernels.push_back(kernel);
      if (const auto* variable = dyn_cast<GlobalVariable>(&mention))
        mentions.insert(variable);
    }
    SmallVector<unsigned> kernels;
    SmallPtrSet<const GlobalVariable*, 2> mentions;
  };

  const Program& program;
  IntEqClasses groups;
  DenseMap<const void*, unsigned> firstUsers;
  DenseMap<const GlobalValue*, Users> constants;
};

Error checkOptions(const Unit& unit) {
  const Options first = Options::of(*unit.front()->getParent());
  for (const Function* entry : unit)
    if (const Options own = Options::of(*entry->getParent()); own.targets != first.targets ||
                                                              own.checked != first.checked ||
                                                              own.stackBytes != first.stackBytes)
      return createStringError(
          "the kernels '" + readDescription(*unit.front()).name + "' and '" +
          readDescription(*entry).name +
          "' may pass addresses of functions or constants to each other, so they are built "
          "together; give their files the same 'arch', 'checked' and 'stack-bytes' options");
  return Error::success();
}

} // namespace

Expected<std::vector<Unit>> splitIntoUnits(const Program& program) {
  const SmallVector<Function*> kernels = program.kernels();
  Ties ties(program, kernels.size());
  for (const auto [position, entry] : enumerate(kernels)) {
    Expected<ProgramReach> reach = reachedInProgram(program, entry);
    if (!reach)
      return reach.takeError();
    ties.add(position, *entry, *reach);
  }
  const IntEqClasses unitOf = ties.finish();
  std::vector<Unit> units(unitOf.getNumClasses());
  for (const auto [position, entry] : enumerate(kernels))
    units[unitOf[position]].push_back(entry);
  for (const Unit& unit : units)
    if (Error error = checkOptions(unit))
      return error;
  return units;
}

} // namespace kiln
