#include "passes/ir/Operations.h"

#include "passes/ir/InlinePtx.h"

#include "llvm/IR/Function.h"
#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace kiln {
namespace {

using Memory = Operation::Memory;
using Scope = Operation::Scope;
using Result = Operation::Result;

constexpr Operation operations[] = {
#define KILN_OPERATION(PRIMITIVE, SPELLING, MEMORY, SCOPE, RESULT, LEAST, CPU)                     \
  {PRIMITIVE,      SPELLING, Memory::MEMORY,         Scope::SCOPE,                                 \
   Result::RESULT, LEAST,    Operation::CpuForm::CPU},
#include "passes/ir/Operations.def"
};

const Operation* findRow(function_ref<bool(const Operation&)> test) {
  const Operation* found = find_if(operations, test);
  return found == std::end(operations) ? nullptr : found;
}

const Operation* findSpelling(StringRef text) {
  return findRow([&](const Operation& row) {
    return !row.spelling.empty() && text.starts_with(row.spelling);
  });
}

Operation judgeByAttributes(const CallBase& call) {
  if (call.isConvergent())
    return {};
  return {.scope = Scope::Thread,
          .result = call.mayWriteToMemory() ? Result::Unknown : Result::Same};
}

Operation judgeUsersPtx(PtxEffects effects) {
  if (effects >= PtxEffects::ordered)
    return {.memory = effects == PtxEffects::any ? Memory::Fence : Memory::Declared};
  return {.scope = Scope::Thread,
          .result = effects == PtxEffects::placed ? Result::Placed : Result::Same};
}

Operation judgeAssembly(const CallBase& call, const InlineAsm& assembly) {
  if (const std::optional<PtxEffects> effects = effectsOfPtx(call))
    return judgeUsersPtx(*effects);
  const StringRef text = StringRef(assembly.getAsmString()).trim();
  const bool clobbersMemory = StringRef(assembly.getConstraintString()).contains("~{memory}");
  const bool isOneInstruction = !text.rtrim(';').contains(';');
  if (const Operation* row = findSpelling(text);
      row && isOneInstruction && assembly.hasSideEffects() && !clobbersMemory)
    return *row;
  if (assembly.hasSideEffects() || clobbersMemory)
    return {.memory = Memory::Fence};
  Operation operation = judgeByAttributes(call);
  // LLVM writes operands with `$`, so this is a special register.
  if (text.contains('%'))
    operation.result = Result::Placed;
  return operation;
}

} // namespace

const Operation* findPrimitive(const Function& function) {
  StringRef name = function.getName();
  if (!name.consume_front("__kiln_") || name.empty())
    return nullptr;
  return findRow([&](const Operation& row) { return row.primitive == name; });
}

bool isGridBarrier(const Function& function) {
  const Operation* row = findPrimitive(function);
  return row && row->scope == Scope::Grid && row->memory == Memory::Meeting;
}

Operation operationOf(const CallBase& call) {
  if (const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
    return judgeAssembly(call, *assembly);
  const Function* callee = call.getCalledFunction();
  if (!callee)
    return {};
  StringRef name = callee->getName();
  const Operation* row =
      name.consume_front("llvm.nvvm.") ? findSpelling(name) : findPrimitive(*callee);
  return row ? *row : judgeByAttributes(call);
}

bool isCollective(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  return call && (call->isConvergent() || call->cannotDuplicate() ||
                  operationOf(*call).scope != Scope::Thread);
}

} // namespace kiln
