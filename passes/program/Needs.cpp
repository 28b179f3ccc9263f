#include "passes/program/Needs.h"

#include "passes/analysis/AddressWalk.h"
#include "passes/analysis/Reachability.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace kiln {
namespace {

bool holdsFunction(const Value& value) {
  if (const auto* global = dyn_cast<GlobalValue>(&value))
    return global->getValueType()->isFunctionTy() && !isProvidedByKiln(*global);
  return isa<ConstantAggregate, ConstantExpr>(value) &&
         any_of(cast<User>(value).operand_values(),
                [](const Value* part) { return holdsFunction(*part); });
}

} // namespace

bool isProvidedByKiln(const GlobalValue& value) {
  static const Regex reserved(
      "^(llvm\\.|kiln_|__(kiln|nv|cxa|gxx|assert|errno|ubsan)_|__(mul|div).c3$"
      "|_ZNK?4kiln|_ZSt[0-9]+__|_ZSt9terminate|_ZTVN10__cxxabiv1)");
  static const TargetLibraryInfoImpl library(value.getParent()->getTargetTriple());
  LibFunc known{};
  return value.isDeclaration() && (reserved.match(value.getName()) ||
                                   (isa<Function>(value) && TargetLibraryInfo(library).getLibFunc(
                                                                cast<Function>(value), known)));
}

bool hasIdentity(const GlobalVariable& constant) {
  return !constant.hasGlobalUnnamedAddr() && !isOnlyRead(constant);
}

bool involvesFunctionPointers(GlobalValue& value) {
  if (auto* variable = dyn_cast<GlobalVariable>(&value)) {
    const Constant* const contents = initializerForKernels(*variable);
    return contents && holdsFunction(*contents);
  }
  const auto* function = dyn_cast<Function>(&value);
  return function && any_of(instructions(*function), [](const Instruction& instruction) {
           const auto* call = dyn_cast<CallBase>(&instruction);
           return (call && call->isIndirectCall()) ||
                  any_of(call ? call->args() : instruction.operands(),
                         [](const Value* operand) { return holdsFunction(*operand); });
         });
}

} // namespace kiln
