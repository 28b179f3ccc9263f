// What every part of the emulator uses: short names for integers, and stopping with a message.
#pragma once

#include "src/support/fail.hpp"

#include <cstdint>
#include <string>

namespace kiln::emulator {

// As PTX spells them.
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using u128 = __uint128_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;
using s128 = __int128_t;

using runtime::concat;

std::string hex(u64 value);

constexpr u64 align_up(u64 value, u64 alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

/// The lowest `count` bits, of which there may be 64 or more.
constexpr u64 low_bits(u64 count) { return count < 64 ? (u64{1} << count) - 1 : ~u64{0}; }

/// The number in an environment variable.
int setting(const char* name, int otherwise);

/// Prints the message and aborts. An error code could be caught, and a test would then pass.
[[noreturn]] void stop(const std::string& message);

} // namespace kiln::emulator
