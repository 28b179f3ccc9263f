// A block of threads: its warps, shared memory and barriers.
#pragma once

#include "emulator/machine/warp.hpp"

#include <deque>

namespace kiln::emulator {

class cluster;
class grid;

/// One object runs many of a grid's blocks, one after another.
class block {
public:
  block(grid& owner, cluster& group, unsigned rank);

  void start(const dimensions& at);
  /// Gives each warp turns until none can go on without another block or the host.
  progress run();

  static constexpr unsigned barrier_count = 16;
  /// Those above `barrier_count` are the emulator's own, one for each warpgroup.
  static constexpr unsigned all_barriers = barrier_count + 8;
  struct arrival {
    unsigned barrier;
    unsigned threads; ///< 0 for all that have not exited
    unsigned votes;
    bool waits;
    const step* aligned_at; ///< null unless a warp's threads must all use this one step
  };
  /// The warp's active lanes reach a barrier.
  void arrive(const warp& from, const arrival& how);
  void note_exit() { may_complete_ |= in_use_; }
  void complete_barriers() {
    if (may_complete_)
      check_barriers();
  }

  grid& owner;
  cluster& group;
  const unsigned rank;
  std::deque<warp> warps;
  /// Another block may use its shared memory only while it runs.
  enum : u8 { not_started, runs, has_ended } life = not_started;
  dimensions index = {};
  std::vector<std::byte> shared_memory;

  struct tally {
    unsigned threads = 0;
    unsigned votes = 0;
  };
  /// Of the barrier whose threads are being released.
  tally completed;

private:
  struct barrier_state {
    unsigned expected = 0;
    tally count;
    std::array<lane_mask, 32> arrived = {};
    std::array<lane_mask, 32> waiting = {};
    std::array<const step*, 32> aligned_at = {};
  };

  void check_barriers();
  bool is_complete(const barrier_state& barrier) const;

  std::array<barrier_state, all_barriers> barriers_;
  u32 in_use_ = 0; ///< a bit for each barrier
  u32 may_complete_ = 0;
  bool has_released_ = false;
};

} // namespace kiln::emulator
