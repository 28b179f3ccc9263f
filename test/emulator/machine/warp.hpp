// A warp, whose threads are scheduled independently, as from sm_70 on. Lanes that are at the same
// step of the same call form a strand, and run together.
#pragma once

#include "emulator/code/module.hpp"
#include "emulator/machine/stack.hpp"

#include <bit>
#include <memory>

namespace kiln::emulator {

class block;
struct work_in_flight;

using dimensions = std::array<u32, 3>;

inline dimensions split_index(u64 linear, const dimensions& extents) {
  return {static_cast<u32>(linear % extents[0]), static_cast<u32>(linear / extents[0] % extents[1]),
          static_cast<u32>(linear / extents[0] / extents[1])};
}

/// `for (const unsigned lane : lanes_of{mask})`
struct lanes_of {
  lane_mask left;

  lanes_of begin() const { return *this; }
  lanes_of end() const { return {0}; }
  bool operator==(const lanes_of&) const = default;
  unsigned operator*() const { return std::countr_zero(left); }
  void operator++() { left &= left - 1; }
};

/// Thrown by `trap` and a failed assertion, which end the launch with an error code.
struct trapped {
  bool is_assertion = false;
};

/// Why a warp or block gave up its turn. The later ones have more to do.
enum class progress : u8 { finished, blocked, spinning, running };

class warp {
public:
  warp(block& owner, unsigned index);
  ~warp();

  void start(lane_mask lanes);
  progress run();
  lane_mask alive() const { return alive_; }

  row& operator[](slot where) { return banks_[where.is_constant][where.index]; }
  const function& running() const { return *running_; }

  // For the active lanes of the step that is running.
  void jump(lane_mask lanes, u32 target);
  void call(lane_mask lanes, function& callee, const call_site& site);
  void return_from_call();
  void exit();
  /// They stop until `release`, and then run the step's `finish`.
  void wait(const step& at);
  /// They wait for the lanes that `members` names to reach a step with the same `finish`.
  void meet(const step& at, const row& members, const row& offer);
  /// They read something that only another thread can change, so a loop around this may be a wait.
  void note_polling();
  /// The same for an `mbarrier`, which only the threads of this cluster can complete.
  void note_failed_wait();
  work_in_flight& in_flight();
  /// For when the block has ended.
  void finish_work_in_flight();
  void set_stack_pointer(unsigned lane, u64 address);

  void release(lane_mask lanes);

  [[noreturn]] void fault(unsigned lane, const std::string& what) const;
  [[noreturn]] void report_deadlock();

  block& owner;
  const unsigned index;
  std::array<dimensions, warp_size> thread_index;
  lane_mask active = 0;
  stacks stack;
  /// While a meeting's `finish` runs: who takes part, and what each has brought.
  lane_mask met = 0;
  row offers = {};

  /// The lanes that have arrived at the cluster's barrier.
  struct {
    lane_mask in_this_phase = 0;
    lane_mask yet_to_wait = 0;
    lane_mask waiting = 0;
  } at_cluster_barrier;

private:
  /// One call of a function, by the lanes that made it together.
  struct frame {
    function* code = nullptr;
    frame* caller = nullptr;
    const step* resume = nullptr;
    const call_site* site = nullptr;
    unsigned depth = 0;
    lane_mask lanes = 0;
    row stack_before = {};
    std::unique_ptr<row[]> registers;
    u32 capacity = 0;
  };

  struct strand {
    frame* call = nullptr;
    const step* next = nullptr;
    lane_mask lanes = 0;
    bool is_waiting = false; ///< at the step before `next`
    bool has_yielded = false;
  };

  frame& push_frame(function& callee, lane_mask lanes);
  void leave_frame(frame& left, lane_mask lanes);
  void select(const frame& call);
  /// Takes lanes out of the current strand, to go on as `rest` says.
  void split(strand rest);
  bool pick_strand();
  void run_strand();
  bool is_out_of_patience();
  void complete_meetings();

  const function* running_ = nullptr;
  row* banks_[2] = {};
  const step* step_ = nullptr;
  strand current_;
  std::vector<strand> others_;
  bool must_pick_ = false;
  lane_mask alive_ = 0;

  lane_mask meeting_ = 0;
  std::array<lane_mask, warp_size> members_ = {};
  std::array<handler, warp_size> purposes_ = {};

  bool has_polled_ = false;
  unsigned patience_ = 0;
  progress yielded_as_ = progress::blocked;

  std::unique_ptr<work_in_flight> in_flight_;
  std::vector<std::unique_ptr<frame>> frames_;
  std::vector<frame*> spare_frames_;
};

} // namespace kiln::emulator
