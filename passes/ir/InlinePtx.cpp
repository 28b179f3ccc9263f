#include "passes/ir/InlinePtx.h"

#include "passes/ir/Marks.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace kiln {
namespace {

constexpr StringLiteral names[] = {"none", "placed", "ordered", "reads-memory", "any"};
static_assert(std::size(names) == static_cast<size_t>(PtxEffects::unstated));

} // namespace

std::optional<PtxEffects> effectsOfPtx(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (!call || !call->isInlineAsm() || !call->hasFnAttr(mark::ptx))
    return std::nullopt;
  return static_cast<PtxEffects>(find(names, call->getFnAttr(mark::ptx).getValueAsString()) -
                                 names);
}

SmallVector<CallInst*> inlinePtxIn(Function& function) {
  SmallVector<CallInst*> found;
  for (Instruction& instruction : make_filter_range(instructions(function), isInlinePtx))
    found.push_back(cast<CallInst>(&instruction));
  return found;
}

void markAsPtx(CallInst& call, PtxEffects effects) {
  call.addFnAttr(Attribute::get(call.getContext(), mark::ptx, names[static_cast<size_t>(effects)]));
  call.setDoesNotThrow();
  if (effects >= PtxEffects::ordered)
    call.setConvergent();
  if (effects == PtxEffects::any)
    return;
  call.addFnAttr(Attribute::WillReturn);
  call.setMemoryEffects(effects < PtxEffects::ordered ? MemoryEffects::none()
                        : effects == PtxEffects::ordered
                            ? MemoryEffects::inaccessibleMemOnly()
                            : MemoryEffects::inaccessibleMemOnly() | MemoryEffects::readOnly());
}

} // namespace kiln
