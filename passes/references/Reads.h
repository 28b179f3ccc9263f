// Which parts of the host's objects a kernel reads, and what it must not do with them.
#pragma once

#include "passes/ir/References.h"

#include "llvm/IR/Instruction.h"
#include "llvm/IR/ValueHandle.h"

#include <deque>
#include <map>
#include <set>

namespace kiln {

/// An object of the host that a kernel gets to.
struct HostObject {
  const HostType* type; ///< null for the memory that a container owns
  std::string name;     ///< empty for `*this`
  uint32_t parameter;
  HostObject* holder; ///< of the pointer to it; null if that is the parameter
  uint64_t pointerOffset;
  std::set<const HostPart*> read = {};
  std::map<const HostPart*, HostObject*> followed = {};
  llvm::WeakVH firstRead = {}; ///< an instruction, for messages
};

/// Where a pointer may point.
struct Place {
  HostObject* object = nullptr;
  /// Or else a local variable that holds such pointers.
  const llvm::Value* variable = nullptr;
  int64_t offset = 0;
  /// It lies anywhere in the array that is at `offset`.
  bool isIndexed = false;
  /// It has been moved by bytes, as for a pointer to a member, so an index may leave that array.
  bool isLoose = false;
  /// It has left the object, as by a cast to a derived class.
  bool isOutside = false;

  bool operator==(const Place&) const = default;
};

class Reads {
public:
  explicit Reads(const HostReferences& references);

  /// Holders come before what they point to. The first ones are the roots, in their order.
  std::deque<HostObject>& objects() { return all; }

  /// The parts that an access of `size` bytes may touch.
  static llvm::SmallVector<const HostPart*> partsAt(const Place& place, uint64_t size);
  /// Whether an offset lies in an array, or at its end.
  static bool isInArray(const Place& place);
  /// Whether two offsets of an object lie in one array.
  static bool shareArray(const Place& a, const Place& b);
  /// What a `Reference` or `Owning` part points to; nothing if a chain of those is too long.
  std::optional<Place> follow(HostObject& object, const HostPart& part);

  // These note an access, or report it at its line.
  void read(const Place& place, uint64_t size, const llvm::Instruction& where);
  void refuseWrite(const Place& place, const llvm::Instruction& where);
  void refuseRelation(const Place& place, const llvm::Instruction& where);
  void refuseEscape(const Place& place, const llvm::Instruction& where);

private:
  void refuse(const llvm::Instruction& where, const std::string& message);

  const HostReferences& references;
  std::deque<HostObject> all;
  std::set<std::string> reported;
};

/// Such as "settings.weights".
std::string nameOf(const HostObject& object, const HostPart& part);

} // namespace kiln
