#include "passes/references/Flow.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace kiln {
namespace {

constexpr uint64_t pointerBytes = 8;
/// A pointer with more is taken to be stepping through its object.
constexpr size_t maxPlaces = 64;

/// A sanitizer's checks look at addresses, but are no part of the kernel.
bool isIgnored(const Instruction& instruction) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return instruction.hasMetadata(LLVMContext::MD_nosanitize) ||
         (intrinsic && (intrinsic->isAssumeLikeIntrinsic() ||
                        intrinsic->getIntrinsicID() == Intrinsic::prefetch));
}

uint64_t bytesOf(const LoadInst& load) {
  return load.getDataLayout().getTypeStoreSize(load.getType());
}

uint64_t bytesOf(const MemTransferInst& copy) {
  const auto* length = dyn_cast<ConstantInt>(copy.getLength());
  return length ? length->getLimitedValue(INT32_MAX) : INT32_MAX;
}

/// Whether it gives an address, or a number made from one, and does nothing else.
bool onlyPasses(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  return isa<GetElementPtrInst, PHINode, SelectInst, FreezeInst, CastInst, BinaryOperator,
             InsertValueInst, ExtractValueInst>(instruction) ||
         (call && isIntrinsicReturningPointerAliasingArgumentWithoutCapturing(call, false));
}

bool isLocal(const Value* address) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
  return all_of(objects, IsaPred<AllocaInst>);
}

Place afterStep(Place place, const GEPOperator& step, const DataLayout& layout) {
  APInt distance(64, 0);
  SmallMapVector<Value*, APInt, 4> strides;
  const bool isKnown = step.collectOffset(layout, 64, strides, distance) && strides.empty();
  Type* const element = step.getSourceElementType();
  if (const HostType* type = place.object ? place.object->type : nullptr) {
    const int64_t offset = place.offset + (place.isIndexed ? 0 : distance.getSExtValue());
    const bool isCast = element->isStructTy() && layout.getTypeAllocSize(element) > type->size;
    // Code for arrays of any length has reads that a short one never reaches.
    const bool mayLeave = isCast || place.isOutside || !Reads::isInArray(place);
    const bool stepsOverObjects =
        any_of(strides, [&](const auto& each) { return each.second.abs().uge(type->size); });
    if (!place.isIndexed)
      place.isOutside = mayLeave && (stepsOverObjects || offset < 0 ||
                                     std::cmp_greater_equal(offset, type->size));
    else
      place.isOutside |= isCast;
  }
  place.isIndexed |= !isKnown;
  place.isLoose |= place.object && element->isIntegerTy(8);
  place.offset += place.isIndexed ? 0 : distance.getSExtValue();
  return place;
}

} // namespace

Flow::Flow(Function& function, ArrayRef<Places> arguments, Reads& reads)
    : function(function), reads(reads) {
  for (const auto& [argument, given] : zip_first(function.args(), arguments))
    if (!given.empty())
      places[&argument] = given;
  while (std::exchange(hasChanged, false))
    for (const Instruction& instruction : instructions(function))
      if (!isIgnored(instruction))
        transfer(instruction);
}

void Flow::add(const Value& value, Place place) {
  Places& known = places[&value];
  // A loop would otherwise give its pointer one offset after another.
  const bool isPhi = isa<PHINode>(value);
  // One that takes several steps inside an object stops at its end.
  if (isPhi && place.isOutside && count_if(known, [&](const Place& other) {
                                    return other.object == place.object && !other.isOutside;
                                  }) > 1)
    return;
  for (const Place& other : known)
    if (isPhi && other.offset != place.offset && !place.isOutside &&
        (place.variable ? place.variable == other.variable : Reads::shareArray(place, other))) {
      place = {other.object, other.variable, other.offset, true, place.isLoose};
      break;
    }
  if (place.object && (!place.object->type || known.size() >= maxPlaces))
    place = {place.object, nullptr, -1, true, false, place.isOutside};
  if (place.variable && known.size() >= maxPlaces)
    place = {nullptr, place.variable, 0, true};
  if (!is_contained(known, place)) {
    known.push_back(place);
    hasChanged = true;
  }
}

void Flow::pass(const Value* from, const Value& to, bool becomesIndexed) {
  for (Place place : placesOf(from)) {
    place.isIndexed |= becomesIndexed;
    place.isLoose |= becomesIndexed;
    add(to, place);
  }
}

SmallVector<Flow::Slot> Flow::pointersAt(const Value* address, uint64_t size) const {
  SmallVector<Slot> found;
  for (const Place& place : placesOf(address)) {
    const auto note = [&](std::optional<int64_t> offset, const Place& target) {
      if (place.isIndexed || !offset)
        found.push_back({std::nullopt, target});
      else if (const int64_t distance = *offset - place.offset;
               distance > -static_cast<int64_t>(pointerBytes) && std::cmp_less(distance, size))
        found.push_back({distance, target});
    };
    if (place.variable) {
      for (const Slot& slot : slots.lookup(place.variable))
        note(slot.offset, slot.target);
      continue;
    }
    for (const HostPart* part : Reads::partsAt(place, size))
      if (part->kind == HostPart::Reference || part->kind == HostPart::Owning)
        if (const std::optional<Place> target = reads.follow(*place.object, *part))
          note(part->offset, *target);
  }
  return found;
}

void Flow::store(const Value* address, Slot stored) {
  SmallVector<const Value*> variables;
  getUnderlyingObjects(address, variables, nullptr, /*MaxLookup=*/0);
  for (const Value* variable : make_filter_range(variables, IsaPred<AllocaInst>))
    add(*variable, {nullptr, variable});
  for (const Place& place : placesOf(address)) {
    const Slot slot = {place.isIndexed || !stored.offset
                           ? std::nullopt
                           : std::optional(place.offset + *stored.offset),
                       stored.target};
    if (!place.variable)
      continue;
    SmallVector<Slot>& known = slots[place.variable];
    // Copies within a variable could move a slot on for ever.
    const Slot bounded = known.size() < 16 * maxPlaces ? slot : Slot{std::nullopt, slot.target};
    if (!is_contained(known, bounded)) {
      known.push_back(bounded);
      hasChanged = true;
    }
  }
}

void Flow::transfer(const Instruction& instruction) {
  if (const auto* step = dyn_cast<GEPOperator>(&instruction)) {
    for (const Place& place : placesOf(step->getPointerOperand()))
      add(instruction, afterStep(place, *step, function.getDataLayout()));
  } else if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
    // An index leaves open which slot is read, but then only a pointer can be one.
    for (const Slot& slot : pointersAt(load->getPointerOperand(), bytesOf(*load)))
      if (slot.offset || load->getType()->isPointerTy() || load->getType()->isAggregateType())
        add(instruction, slot.target);
  } else if (const auto* write = dyn_cast<StoreInst>(&instruction)) {
    const bool isWord = write->getDataLayout().getTypeStoreSize(
                            write->getValueOperand()->getType()) == pointerBytes;
    for (const Place& place : placesOf(write->getValueOperand()))
      store(write->getPointerOperand(), {isWord ? std::optional(0) : std::nullopt, place});
  } else if (const auto* copy = dyn_cast<MemTransferInst>(&instruction)) {
    for (const Slot& slot : pointersAt(copy->getRawSource(), bytesOf(*copy)))
      store(copy->getRawDest(), slot);
  } else if (isa<BinaryOperator>(instruction)) {
    // The distance between two addresses is no address.
    if (instruction.getOpcode() != Instruction::Sub ||
        !isa<PtrToIntInst>(instruction.getOperand(1)))
      for (const Value* operand : instruction.operand_values())
        pass(operand, instruction, /*becomesIndexed=*/true);
  } else if (onlyPasses(instruction) &&
             (!isa<ExtractValueInst>(instruction) || !instruction.getType()->isIntegerTy())) {
    for (const Value* operand : instruction.operand_values())
      pass(operand, instruction);
  }
}

SmallVector<CallBase*> Flow::calls() const {
  SmallVector<CallBase*> found;
  for (Instruction& instruction : instructions(function))
    if (auto* call = dyn_cast<CallBase>(&instruction);
        call && !isIgnored(*call) && !isa<MemIntrinsic>(call) && !onlyPasses(*call) &&
        any_of(call->args(), [&](const Value* each) { return places.contains(each); }))
      found.push_back(call);
  return found;
}

void Flow::refuseEscape(const Place& place, const Instruction& where) const {
  SmallSetVector<const Value*, 4> variables;
  if (place.object)
    return reads.refuseEscape(place, where);
  variables.insert(place.variable);
  for (size_t next = 0; next < variables.size(); ++next)
    for (const Slot& slot : slots.lookup(variables[next])) {
      if (slot.target.object)
        return reads.refuseEscape(slot.target, where);
      variables.insert(slot.target.variable);
    }
}

void Flow::checkRelated(const Instruction& relation) const {
  const auto copiesAt = [&](const Value* address) {
    SmallPtrSet<const HostObject*, 2> copies;
    for (const Place& place : placesOf(address))
      if (place.object && place.object->type)
        copies.insert(place.object);
    return copies;
  };
  if (copiesAt(relation.getOperand(0)) == copiesAt(relation.getOperand(1)))
    return;
  for (const unsigned side : {0, 1}) {
    const Value *const own = relation.getOperand(side), *other = relation.getOperand(1 - side);
    if (const auto* number = dyn_cast<PtrToIntInst>(other))
      other = number->getPointerOperand();
    if (!other->getType()->isPointerTy() || isa<ConstantPointerNull>(other) || isLocal(other))
      continue;
    for (const Place& place : placesOf(own))
      if (place.object && place.object->type)
        return reads.refuseRelation(place, relation);
  }
}

void Flow::conclude(const Instruction& instruction) const {
  const auto read = [&](const Value* address, uint64_t size, bool isIndexed = false) {
    for (Place place : placesOf(address)) {
      place.isIndexed |= isIndexed;
      place.isLoose |= isIndexed;
      if (place.object)
        reads.read(place, size, instruction);
    }
  };
  const auto write = [&](const Value* address) {
    for (const Place& place : placesOf(address))
      if (place.object)
        reads.refuseWrite(place, instruction);
  };
  const auto escape = [&](const Value* value) {
    for (const Place& place : placesOf(value))
      refuseEscape(place, instruction);
  };

  if (isa<ICmpInst>(instruction) || instruction.getOpcode() == Instruction::Sub) {
    checkRelated(instruction);
  } else if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
    read(load->getPointerOperand(), bytesOf(*load));
  } else if (const auto* store = dyn_cast<StoreInst>(&instruction)) {
    write(store->getPointerOperand());
    if (!isLocal(store->getPointerOperand()))
      escape(store->getValueOperand());
  } else if (const auto* fill = dyn_cast<MemIntrinsic>(&instruction)) {
    write(fill->getRawDest());
    const auto* copy = dyn_cast<MemTransferInst>(fill);
    if (!copy)
      return;
    read(copy->getRawSource(), bytesOf(*copy), !isa<ConstantInt>(copy->getLength()));
    if (!isLocal(copy->getRawDest()))
      for (const Slot& slot : pointersAt(copy->getRawSource(), bytesOf(*copy)))
        refuseEscape(slot.target, instruction);
  } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
    write(instruction.getOperand(0));
    for (const Value* operand : drop_begin(instruction.operand_values()))
      escape(operand);
  } else if (!onlyPasses(instruction) && !isa<CallBase, SwitchInst, BranchInst>(instruction)) {
    for (const Value* operand : instruction.operand_values())
      escape(operand);
  }
}

void Flow::conclude() const {
  for (const Instruction& instruction : instructions(function))
    if (!isIgnored(instruction))
      conclude(instruction);
}

} // namespace kiln
