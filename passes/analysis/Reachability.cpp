#include "passes/analysis/Reachability.h"

#include "passes/ir/Kernels.h"
#include "passes/ir/Options.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace kiln {
namespace {

void collectReferences(GlobalValue& value, GlobalSet& globals) {
  if (auto* function = dyn_cast<Function>(&value)) {
    for (Instruction& instruction : instructions(*function))
      for (Value* operand : instruction.operand_values())
        if (auto* constant = dyn_cast<Constant>(operand))
          collectGlobals(*constant, globals);
  } else if (auto* alias = dyn_cast<GlobalAlias>(&value)) {
    collectGlobals(*alias->getAliasee(), globals);
  } else if (auto* variable = dyn_cast<GlobalVariable>(&value)) {
    if (Constant* initializer = initializerForKernels(*variable))
      collectGlobals(*initializer, globals);
  }
}

GlobalSet withReferences(GlobalSet reached) {
  for (size_t next = 0; next < reached.size(); ++next)
    collectReferences(*reached[next], reached);
  return reached;
}

} // namespace

bool callsThroughPointer(const Function& function) {
  return any_of(instructions(function), [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    return call && call->isIndirectCall();
  });
}

void collectGlobals(Constant& constant, GlobalSet& globals) {
  if (auto* global = dyn_cast<GlobalValue>(&constant)) {
    globals.insert(global);
    return;
  }
  if (const auto* label = dyn_cast<BlockAddress>(&constant)) {
    globals.insert(label->getFunction());
    return;
  }
  for (Value* operand : constant.operand_values())
    collectGlobals(*cast<Constant>(operand), globals);
}

bool hasInitializerForKernels(const GlobalVariable& variable) {
  return variable.hasInitializer() && (variable.isConstant() || isOutlined(variable));
}

Constant* initializerForKernels(GlobalVariable& variable) {
  if (const MDNode* evaluated = variable.getMetadata(mark::evaluated))
    return mdconst::extract<Constant>(evaluated->getOperand(0));
  return hasInitializerForKernels(variable) ? variable.getInitializer() : nullptr;
}

void setValueForKernels(GlobalVariable& variable, Constant& value) {
  variable.setMetadata(mark::evaluated,
                       MDNode::get(variable.getContext(), ConstantAsMetadata::get(&value)));
}

bool usesFunctionPointers(const GlobalValue& value) {
  const auto* function = dyn_cast<Function>(&value);
  return function && isOutlined(*function) &&
         (function->hasAddressTaken() || callsThroughPointer(*function));
}

GlobalSet reachedByKernels(Module& module) { return reachedBy(rootsOf(module)); }

GlobalSet reachedBy(ArrayRef<Function*> roots) {
  return withReferences({roots.begin(), roots.end()});
}

GlobalSet mayBeReachedByKernels(Module& module) {
  const bool isOfWholeProgram = Options::of(module).wholeProgram;
  GlobalSet roots;
  for (GlobalValue& value : module.global_values())
    if ((isa<Function>(value) && isRoot(cast<Function>(value))) ||
        (isOfWholeProgram && !value.isDiscardableIfUnused() && value.getName() != "main"))
      roots.insert(&value);
  return withReferences(std::move(roots));
}

ReferenceGraph::ReferenceGraph(Module& module) : all(reachedByKernels(module)) {
  const auto pointedTo = to_vector(make_filter_range(all, [](GlobalValue* value) {
    const auto* function = dyn_cast<Function>(value);
    return function && function->hasAddressTaken();
  }));
  for (GlobalValue* from : all) {
    GlobalSet& targets = forward[from];
    collectReferences(*from, targets);
    if (const auto* function = dyn_cast<Function>(from); function && callsThroughPointer(*function))
      targets.insert_range(pointedTo);
    for (GlobalValue* to : targets)
      backward[to].insert(from);
  }
}

GlobalSet ReferenceGraph::closeOver(GlobalSet set, const Edges& edges) {
  for (size_t next = 0; next < set.size(); ++next)
    if (const auto found = edges.find(set[next]); found != edges.end())
      set.insert_range(found->second);
  return set;
}

GlobalSet ReferenceGraph::reachedFrom(GlobalValue& root) const {
  GlobalSet roots;
  roots.insert(&root);
  return closeOver(std::move(roots), forward);
}

GlobalSet ReferenceGraph::reaching(function_ref<bool(Function&)> test) const {
  GlobalSet found;
  for (GlobalValue* value : all)
    if (auto* function = dyn_cast<Function>(value); function && test(*function))
      found.insert(function);
  return closeOver(std::move(found), backward);
}

} // namespace kiln
