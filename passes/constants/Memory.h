// The memory of a program that runs at compile time.
#pragma once

#include "llvm/IR/Constants.h"
#include "llvm/IR/GlobalVariable.h"

#include <vector>

namespace kiln {

/// Objects are global variables, so that LLVM's constant folder can do the pointer arithmetic.
class Memory {
public:
  static constexpr uint64_t largestObject = uint64_t{4} << 20;

  /// One byte of a constant. With no constant, its value is unknown.
  struct Byte {
    llvm::Constant* of = nullptr;
    uint64_t offset = 0;
  };
  using Bytes = std::vector<Byte>;

  explicit Memory(const llvm::DataLayout& layout) : layout(layout) {}

  /// Makes `object` writable, and fills it with `value`, or with the unknown if that is null.
  void add(llvm::GlobalVariable& object, llvm::Constant* value);
  bool holds(const llvm::GlobalVariable& object) const { return objects.contains(&object); }

  /// Each of these fails outside the object.
  std::optional<Bytes> read(const llvm::GlobalVariable& object, uint64_t offset,
                            uint64_t count) const;
  bool write(const llvm::GlobalVariable& object, uint64_t offset, llvm::ArrayRef<Byte> bytes);

  static Bytes split(llvm::Constant* value, uint64_t offset, uint64_t count);
  /// Null if a byte is unknown, or if these hold only part of an address.
  llvm::Constant* join(llvm::ArrayRef<Byte> bytes, llvm::Type* type) const;
  /// The whole object, as a packed struct of addresses and arrays of bytes; null as for `join`.
  llvm::Constant* snapshot(const llvm::GlobalVariable& object) const;

private:
  std::optional<uint8_t> plainValueOf(Byte byte) const;

  const llvm::DataLayout& layout;
  llvm::DenseMap<const llvm::GlobalVariable*, Bytes> objects;
};

} // namespace kiln
