// Blocks that run together and reach each other's shared memory. Most launches have one in each.
#pragma once

#include "emulator/machine/block.hpp"
#include "emulator/machine/memory.hpp"
#include "emulator/machine/memory_barrier.hpp"

namespace kiln::emulator {

/// One object runs many of a grid's clusters, one after another.
class cluster {
public:
  explicit cluster(grid& owner);

  void start(u64 linear_index);
  /// Gives each block a turn.
  progress run();

  /// The block whose shared memory an address means to `user`. Null if there is no such block.
  block* holder_of(u64 address, block& user) {
    const u32 tag = static_cast<u32>(address) >> shared_rank_shift;
    return tag == 0 ? &user : tag <= blocks.size() ? &blocks[tag - 1] : nullptr;
  }

  dimensions index = {};
  std::deque<block> blocks;
  std::map<const std::byte*, memory_barrier> memory_barriers;
  /// Whether one of those has changed in this turn, so that threads that poll it are not stuck.
  bool has_advanced = false;
  /// On those, since anything happened that might end the wait.
  unsigned failed_waits = 0;
  bool is_barrier_in_use = false;

private:
  bool complete_barrier();
  void check_end();

  grid& owner_;
};

} // namespace kiln::emulator
