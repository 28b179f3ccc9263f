// Finds the bytes that an access means, and stops at one that a GPU might get wrong silently.
#pragma once

#include "emulator/machine/memory.hpp"
#include "emulator/machine/warp.hpp"

namespace kiln::emulator {

enum class access : u8 { read, read_non_coherent, write, update };

using lane_pointers = std::array<std::byte*, warp_size>;

/// The step's address for one lane.
inline u64 generic_address(warp& user, const step& at, unsigned lane) {
  const u64 address = user[at.operands[0]][lane] + at.address.offset;
  return window_of(at.address.space) + (address & low_bits(at.address.is_narrow ? 32 : 64));
}

/// Sets the pointers of the active lanes, from the step's address.
void locate(warp& user, const step& at, access how, lane_pointers& found);

/// An atomic that may stand for a narrower one writes the rest of its word back unchanged. So
/// `locate` does not count it as a write, and this counts the bytes that changed.
void record_changes(warp& user, const step& at, unsigned lane, u64 address, u32 changed_bits);

/// One lane's access to any number of bytes, which must lie in one variable or allocation.
std::byte* locate_range(warp& user, unsigned lane, ptx::space named, u64 address, u64 bytes,
                        u64 alignment, access how);

/// What stands in brackets.
struct address_operand {
  slot base;
  s64 offset;
  ptx::space space;
  bool is_narrow; ///< in a 32-bit register

  u64 in(warp& user, unsigned lane) const {
    return (user[base][lane] + offset) & low_bits(is_narrow ? 32 : 64);
  }
  std::byte* locate(warp& user, unsigned lane, u64 bytes, u64 alignment, access how) const {
    return locate_range(user, lane, space, in(user, lane), bytes, alignment, how);
  }
  /// The same, for an operand that may be generic but must point into shared memory.
  std::byte* locate_shared(warp& user, unsigned lane, u64 bytes, u64 alignment, access how) const;
};

/// For a function that the driver provides. The address is generic.
const std::byte* locate_to_read(warp& user, unsigned lane, u64 address, unsigned bytes);

} // namespace kiln::emulator
