// What `cuTensorMapEncodeTiled` writes, and how swizzled rows lie in shared memory.
#pragma once

#include "emulator/machine/access.hpp"

#include <cstring>

namespace kiln::emulator {

/// Permutes the units of 16 bytes within `width` bytes, by the address's bits from the seventh on.
/// A width of 16 changes nothing.
constexpr u64 swizzle(u64 address, u64 width) { return address ^ (address >> 3 & (width - 16)); }

/// Dimensions count from the innermost.
struct tensor_map {
  static constexpr unsigned max_rank = 5;
  static constexpr u64 stored_bytes = 128;
  static constexpr u64 alignment = 64;
  static constexpr u32 valid = 0x70616d74;

  u32 signature = valid;
  u8 rank = 0;
  u8 swizzle_bytes = 16;
  u16 box[max_rank] = {};
  u64 data = 0;
  u64 extents[max_rank] = {};
  u64 strides[max_rank] = {}; ///< the first is the size of an element

  static tensor_map at(warp& user, unsigned lane, const address_operand& address) {
    tensor_map found;
    std::memcpy(&found, address.locate(user, lane, stored_bytes, alignment, access::read),
                sizeof found);
    if (found.signature != valid)
      user.fault(lane, "the address is not that of a tensor map");
    return found;
  }
};
static_assert(sizeof(tensor_map) <= tensor_map::stored_bytes);

} // namespace kiln::emulator
