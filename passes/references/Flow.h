// Follows pointers to the host's objects through one function.
#pragma once

#include "passes/references/Reads.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Instructions.h"

namespace kiln {

using Places = llvm::SmallVector<Place, 2>;

/// It knows nothing of the order of instructions, so a pointer has all the places that it ever may.
class Flow {
public:
  /// `arguments` has the places of each of the function's.
  Flow(llvm::Function& function, llvm::ArrayRef<Places> arguments, Reads& reads);

  /// The calls that get such a pointer, or a variable that holds one, and that do not just copy.
  llvm::SmallVector<llvm::CallBase*> calls() const;
  Places placesOf(const llvm::Value* value) const { return places.lookup(value); }

  /// Tells `reads` of all accesses, except for those in `calls`.
  void conclude() const;
  /// For a variable, this names what it points to.
  void refuseEscape(const Place& place, const llvm::Instruction& where) const;

private:
  struct Slot {
    std::optional<int64_t> offset; ///< unless it is anywhere in the variable
    Place target;
    bool operator==(const Slot&) const = default;
  };

  void add(const llvm::Value& value, Place place);
  void pass(const llvm::Value* from, const llvm::Value& to, bool becomesIndexed = false);
  void transfer(const llvm::Instruction& instruction);
  /// The pointers among `size` bytes at `address`, with their offsets from there.
  llvm::SmallVector<Slot> pointersAt(const llvm::Value* address, uint64_t size) const;
  void store(const llvm::Value* address, Slot stored);
  /// A copy's address says nothing about where the object lies beside any other of the host's.
  void checkRelated(const llvm::Instruction& relation) const;
  void conclude(const llvm::Instruction& instruction) const;

  llvm::Function& function;
  Reads& reads;
  llvm::DenseMap<const llvm::Value*, Places> places;
  llvm::DenseMap<const llvm::Value*, llvm::SmallVector<Slot>> slots; ///< of each variable
  bool hasChanged = true;
};

} // namespace kiln
