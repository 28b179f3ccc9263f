// The card that is emulated: by default an H100's limits, but few multiprocessors and little
// memory, so that programs that fill the device stay small.
#pragma once

#include "emulator/basics.hpp"

namespace kiln::emulator {

inline constexpr int max_devices = 4;
inline constexpr int multiprocessors = 8;
inline constexpr u64 device_memory_bytes = u64{4} << 30;
inline constexpr u64 heap_bytes = 8 << 20;
inline constexpr u64 max_stack_bytes = 512 << 10;

inline constexpr u64 default_shared_bytes = 48 << 10;
inline constexpr u64 reserved_shared_bytes = 1 << 10; ///< for each block
inline constexpr u64 threads_per_multiprocessor = 2048;
inline constexpr u64 blocks_per_multiprocessor = 32;
inline constexpr u64 max_cluster_blocks = 8;

/// 90, unless KILN_EMULATOR_SM names another.
inline int compute_capability() {
  const int chosen = setting("KILN_EMULATOR_SM", 90);
  if (chosen != 75 && chosen != 80 && chosen != 86 && chosen != 89 && chosen != 90)
    stop("KILN_EMULATOR_SM must be 75, 80, 86, 89 or 90");
  return chosen;
}

/// Of one block.
inline u64 max_shared_bytes() {
  static const int sm = compute_capability();
  return (sm == 90 ? 227 : sm == 80 ? 163 : sm == 75 ? 64 : 99) << 10;
}

} // namespace kiln::emulator
