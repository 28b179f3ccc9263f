// How <kiln/ptx.hpp> describes a statement to the plugin's passes.
#pragma once

#include <cstdint>

namespace kiln::detail {

/// From the least that a text may do to the most.
enum class ptx_effects : std::uint8_t {
  none,         ///< its results follow from its operands
  placed,       ///< or from the thread's place in the launch
  ordered,      ///< it touches no memory, but involves other threads or a hidden state
  reads_memory, ///< it also reads memory
  any,
  unstated, ///< its instructions tell
};

enum class ptx_role : std::uint8_t { in, out, inout, immediate, effects };
enum class ptx_register : std::uint8_t { none, predicate, bits, floating, address };

/// An argument. It travels as one 64-bit integer.
struct ptx_shape {
  ptx_role role;
  ptx_register kind;
  std::uint8_t bytes;     ///< of one register
  std::uint8_t alignment; ///< of one in memory
  std::uint32_t length;   ///< of an array, or zero
};

} // namespace kiln::detail
