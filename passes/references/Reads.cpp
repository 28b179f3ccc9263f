#include "passes/references/Reads.h"

#include "passes/ir/Diagnostic.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace kiln {
namespace {

struct Bytes {
  int64_t begin;
  int64_t end;

  bool overlap(const HostPart& part) const {
    return std::cmp_less(part.offset, end) && std::cmp_less(begin, part.end());
  }
};

const HostPart* partAt(const Place& place) {
  const auto& parts = place.object->type->parts;
  const auto found = find_if(parts, [&](const HostPart& each) {
    return std::cmp_less_equal(each.offset, place.offset) &&
           std::cmp_less(place.offset, each.end());
  });
  return found == parts.end() ? nullptr : &*found;
}

/// A pointer past the end of an array may count back into it.
bool isInArrayAround(const HostPart& part, const Place& place) {
  return part.isInArray() && std::cmp_less_equal(part.arrayBegin, place.offset) &&
         std::cmp_less_equal(place.offset, part.arrayEnd);
}

/// The bytes that an index from `place` may reach.
Bytes reachOfIndex(const Place& place) {
  const auto& parts = place.object->type->parts;
  int64_t begin = place.offset, end = place.offset;
  for (const HostPart& each : parts)
    if (isInArrayAround(each, place) &&
        (!each.isRefused() || std::cmp_less(place.offset, each.arrayEnd))) {
      begin = std::min<int64_t>(begin, each.arrayBegin);
      end = std::max<int64_t>(end, each.arrayEnd);
    }
  const HostPart* const first = partAt(place);
  if (!first && begin == end)
    return {0, static_cast<int64_t>(place.object->type->size)};
  if (!first || first->isInArray())
    return {begin, end};
  // Programs index a run of members too, as in `(&x)[axis]`.
  const auto isAlike = [&](const HostPart& each) {
    return each.kind == first->kind && each.size == first->size;
  };
  const HostPart *low = first, *high = first;
  while (low != &parts.front() && isAlike(low[-1]) && low[-1].end() == low->offset)
    --low;
  while (high != &parts.back() && isAlike(high[1]) && high->end() == high[1].offset)
    ++high;
  return {std::min<int64_t>(begin, low->offset), std::max<int64_t>(end, high->end())};
}

Bytes likelyTouched(const Place& place, uint64_t size) {
  return place.isIndexed ? reachOfIndex(place)
                         : Bytes{place.offset, place.offset + static_cast<int64_t>(size)};
}

bool mayGoAnywhere(const Place& place) {
  const HostPart* const first = partAt(place);
  return place.isIndexed && (place.isLoose || (first && !first->isInArray()));
}

/// Such a read gives on a GPU what it gives on the host, whatever the bytes belong to.
bool readsPlainNumber(const Instruction& instruction) {
  if (isa<CallBase>(instruction) && !isa<MemTransferInst>(instruction))
    return true; // such as memcmp
  const Type* const type = instruction.getType();
  return isa<LoadInst>(instruction) && (type->isIntegerTy() || type->isFloatingPointTy()) &&
         type->getScalarSizeInBits() <= 64;
}

/// A wandering index must not refuse every class that has a string or a virtual function.
bool mayCrossAsBytes(const HostPart& part, const Place& place, uint64_t size,
                     const Instruction& read) {
  if (part.leaves.empty() || !place.isIndexed)
    return false;
  // A pointer to a member starts at its class's first byte, which says nothing about its target.
  return readsPlainNumber(read) || (part.kind == HostPart::Table &&
                                    (place.isLoose || !likelyTouched(place, size).overlap(part)));
}

std::string quotedName(const Place& place) {
  const HostPart* const part = place.object->type ? partAt(place) : nullptr;
  const std::string name = part ? nameOf(*place.object, *part) : place.object->name;
  return "'" + (name.empty() ? "this" : name) + "'";
}

std::string quotedName(const HostObject& object) {
  return "'" + (object.name.empty() ? "*this" : object.name) + "'";
}

std::string hostMemoryObjection(const HostObject& memory) {
  return "what '" + memory.name +
         "' holds is in the host's memory, which a kernel cannot use; keep it in a "
         "kiln::device_array";
}

} // namespace

std::string nameOf(const HostObject& object, const HostPart& part) {
  return object.name.empty() ? StringRef(part.name).ltrim('.').str() : object.name + part.name;
}

Reads::Reads(const HostReferences& references) : references(references) {
  for (const auto& [parameter, offset, type, name] : references.roots)
    all.push_back(
        {&references.types[type], name == "this" ? "" : name, parameter, nullptr, offset});
}

SmallVector<const HostPart*> Reads::partsAt(const Place& place, uint64_t size) {
  SmallVector<const HostPart*> found;
  if (!place.object->type)
    return found;
  const bool takesAll = mayGoAnywhere(place);
  const Bytes touched = likelyTouched(place, size);
  for (const HostPart& part : place.object->type->parts)
    if (takesAll || touched.overlap(part))
      found.push_back(&part);
  return found;
}

bool Reads::isInArray(const Place& place) {
  return any_of(place.object->type->parts,
                [&](const HostPart& each) { return isInArrayAround(each, place); });
}

bool Reads::shareArray(const Place& a, const Place& b) {
  if (!a.object || a.object != b.object || !a.object->type)
    return false;
  const HostPart *const first = partAt(a), *const second = partAt(b);
  return first && second && first->isInArray() && first->arrayBegin == second->arrayBegin &&
         first->arrayEnd == second->arrayEnd;
}

std::optional<Place> Reads::follow(HostObject& object, const HostPart& part) {
  // Objects may refer to each other in a ring, which a loop would follow for ever.
  constexpr size_t maxObjects = 256;
  if (!object.followed.contains(&part)) {
    if (all.size() >= maxObjects + references.roots.size())
      return std::nullopt;
    all.push_back({part.kind == HostPart::Reference ? &references.types[part.target] : nullptr,
                   nameOf(object, part), object.parameter, &object, part.offset});
    object.followed[&part] = &all.back();
  }
  return Place{object.followed[&part]};
}

void Reads::read(const Place& place, uint64_t size, const Instruction& where) {
  if (!place.object->type)
    return refuse(where, hostMemoryObjection(*place.object));
  if (place.isOutside || place.object->type->size == 0)
    return refuse(where, "this reads outside " + quotedName(*place.object) +
                             ", but a kernel has only a copy of that object as its declared type; "
                             "cast it before the lambda, or keep an array in a kiln::device_array");
  if (!place.object->firstRead)
    place.object->firstRead = const_cast<Instruction*>(&where);
  for (const HostPart* part : partsAt(place, size)) {
    if (part->isRefused() && !mayCrossAsBytes(*part, place, size, where))
      refuse(where, quotedName({place.object, nullptr, static_cast<int64_t>(part->offset)}) +
                        " cannot be passed to a kernel: " + part->reason);
    else if (part->kind == HostPart::Reference && !follow(*place.object, *part))
      refuse(where, quotedName(place) + " leads to too many objects of the host");
    else
      place.object->read.insert(part);
  }
}

void Reads::refuseWrite(const Place& place, const Instruction& where) {
  refuse(where, !place.object->type
                    ? hostMemoryObjection(*place.object)
                    : quotedName(place) + " belongs to the host, and a kernel has only a copy that "
                                          "it cannot change; write to an element of an array, or "
                                          "use kiln::reduce");
}

void Reads::refuseEscape(const Place& place, const Instruction& where) {
  refuse(where, !place.object->type
                    ? hostMemoryObjection(*place.object)
                    : "the address of " + quotedName(place) +
                          " escapes here, but a kernel has only a copy of the host's object; "
                          "copy it to a local variable, or pass its value");
}

void Reads::refuseRelation(const Place& place, const Instruction& where) {
  refuse(where, "the address of " + quotedName(*place.object) +
                    " is compared with one outside it, but a kernel has a copy of each captured "
                    "object, at another address; compare before the lambda, or compare indices");
}

void Reads::refuse(const Instruction& where, const std::string& message) {
  if (reported.insert(siteOf(where) + message).second)
    report(where, DS_Error, message);
}

} // namespace kiln
