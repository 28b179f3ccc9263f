// `ptxas` moves no load above a store, unless the load is read-only. So a loop that updates an
// array waits for each load in turn, however far it is unrolled.
//
//   a = y[i]; y[i] = f(a); b = y[i + step]; y[i + step] = f(b);   ; before
//   a = y[i]; b = y[i + step]; y[i] = f(a); y[i + step] = f(b);   ; after
//
// A load passes only stores to another array, and those to its own element in earlier iterations.
// That was another element then, since the step is not zero.
#include "passes/gpu/batches/LeadingLoads.h"

#include "passes/analysis/MemorySpaces.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

/// Times any distance between two indices, this is far from wrapping around in 64 bits.
constexpr uint64_t maxSpacing = 1 << 16;

/// For different indices, `value` differs by a multiple of this, and not by zero. 0 if unknown.
uint64_t spacingOf(const Value* value, const Loop& loop, const PHINode& index) {
  const auto scaled = [&](const Value* part, uint64_t factor) -> uint64_t {
    const uint64_t spacing = SaturatingMultiply(spacingOf(part, loop, index), factor);
    return spacing <= maxSpacing ? spacing : 0;
  };
  const auto isInvariant = [&](const Value* part) { return loop.isLoopInvariant(part); };
  if (value == &index)
    return 1;
  if (isInvariant(value))
    return 0;
  if (const auto* address = dyn_cast<GetElementPtrInst>(value)) {
    const DataLayout& layout = address->getDataLayout();
    if (all_of(address->indices(), isInvariant))
      return scaled(address->getPointerOperand(), 1);
    if (address->getNumIndices() != 1 || !isInvariant(address->getPointerOperand()) ||
        layout.getIndexTypeSizeInBits(address->getType()) != 64)
      return 0;
    return scaled(address->getOperand(1), layout.getTypeAllocSize(address->getSourceElementType()));
  }
  const Value *left = nullptr, *right = nullptr;
  uint64_t constant = 0;
  if (match(value, m_AddLike(m_Value(left), m_Value(right))))
    return isInvariant(right) ? scaled(left, 1) : isInvariant(left) ? scaled(right, 1) : 0;
  // Only here may something be scaled, since a narrower product could wrap around.
  if (!value->getType()->isIntegerTy(64))
    return 0;
  if (match(value, m_ZExtOrSExt(m_Value(left))))
    return scaled(left, 1);
  if (match(value, m_Mul(m_Value(left), m_ConstantInt(constant))))
    return scaled(left, constant);
  if (match(value, m_Shl(m_Value(left), m_ConstantInt(constant))) && constant < 64)
    return scaled(left, uint64_t{1} << constant);
  return 0;
}

/// Whether all that the load needs can move along with it.
bool needsOnlyIndex(const Instruction& load, const PHINode& index) {
  SetVector<const Instruction*> needed;
  needed.insert(&load);
  for (size_t next = 0; next < needed.size(); ++next)
    for (const Value* operand : needed[next]->operand_values()) {
      const auto* source = dyn_cast<Instruction>(operand);
      if (!source || source == &index || source->getParent() != load.getParent())
        continue;
      if (!isDistantLoad(*source) &&
          (source->mayReadFromMemory() || !isSafeToSpeculativelyExecute(source)))
        return false;
      needed.insert(source);
    }
  return true;
}

void moveAbove(Instruction& moved, Instruction& place) {
  for (Value* operand : moved.operand_values())
    if (auto* source = dyn_cast<Instruction>(operand);
        source && source->getParent() == place.getParent() && place.comesBefore(source))
      moveAbove(*source, place);
  moved.moveBefore(place.getIterator());
}

} // namespace

bool shouldLeadLoads(const Loop& loop, const PHINode& index, AAResults& aliases) {
  if (index.getType()->getIntegerBitWidth() > 64)
    return false;
  const BasicBlock& body = *loop.getHeader();
  SmallVector<const StoreInst*> stores;
  for (const Instruction& instruction : body) {
    if (const auto* store = dyn_cast<StoreInst>(&instruction); store && store->isSimple())
      stores.push_back(store);
    else if (instruction.mayHaveSideEffects())
      return false;
  }

  BatchAAResults acrossIterations(aliases);
  acrossIterations.enableCrossIterationMode();
  const auto mayPass = [&](const Instruction& load, const StoreInst& store) {
    const MemoryLocation read = MemoryLocation::get(&load), written = MemoryLocation::get(&store);
    if (read.Ptr == written.Ptr)
      return load.comesBefore(&store) &&
             spacingOf(read.Ptr, loop, index) >=
                 std::max<uint64_t>(read.Size.getValue(), written.Size.getValue());
    return acrossIterations.isNoAlias(
        MemoryLocation::getBeforeOrAfter(read.Ptr, read.AATags),
        MemoryLocation::getBeforeOrAfter(written.Ptr, written.AATags));
  };
  bool isHeldBack = false;
  for (const Instruction& load : make_filter_range(body, isDistantLoad)) {
    if (!needsOnlyIndex(load, index))
      return false;
    if (load.hasMetadata(LLVMContext::MD_invariant_load))
      continue;
    for (const StoreInst* store : stores) {
      if (!mayPass(load, *store))
        return false;
      isHeldBack |= globalAddressOf(*store) != nullptr;
    }
  }
  return isHeldBack;
}

void leadLoads(BasicBlock& block) {
  const auto firstStore = find_if(block, IsaPred<StoreInst>);
  for (Instruction& load : make_early_inc_range(make_range(firstStore, block.end())))
    if (isDistantLoad(load))
      moveAbove(load, *firstStore);
}

} // namespace kiln
