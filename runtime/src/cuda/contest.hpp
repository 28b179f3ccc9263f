// The measuring of one kind of launch: its candidates, its tournament, and the times under way.
#pragma once

#include "core/tuning/other_blocks.hpp"
#include "core/tuning/tournament.hpp"
#include "src/cuda/function.hpp"
#include "src/cuda/stopwatch.hpp"

#include <atomic>

namespace kiln::runtime::cuda {

/// The builds that a launch may take, its first choice first. Null stands for the general build.
struct build_list {
  std::array<const loaded_variant*, 1 + core::tournament::max_challengers> builds = {};
  unsigned count = 0;

  bool operator==(const build_list&) const = default;
};

/// Any thread may use its constants, `best` and `is_over`. The rest needs its tuner's lock.
class contest {
public:
  contest(const build_list& entered, std::vector<core::block_extents> other_blocks, contest* next);

  core::candidate best() const { return best_.load(std::memory_order_relaxed); }
  bool is_over() const { return is_over_.load(std::memory_order_relaxed); }
  core::tournament::state progress() const { return tournament_.progress(); }

  struct turn {
    core::candidate runs;
    stopwatch* watch; ///< null unless the launch is to be timed. Left unstopped, `runs` loses
  };
  turn take_turn(event_store& events);

  /// Hands the tournament the times that have arrived. Logs them under `name`, unless that is null.
  void collect(const std::string* name);
  /// For when the driver refuses to time a launch.
  void abandon();
  void restart();

  /// Whether the candidate's block is a width for a variant that runs in any block.
  bool is_width(core::candidate which) const;
  /// Such as "contiguous in blocks of (64, 1, 1)".
  std::string describe(core::candidate which) const;

  const build_list entered;
  const std::vector<core::block_extents> other_blocks; ///< the first is block 1 of a candidate
  contest* const next;

private:
  struct awaited_time {
    core::candidate runs;
    std::optional<stopwatch> watch;
  };

  core::tournament fresh_tournament() const;
  void publish();

  core::tournament tournament_;
  /// A ring, from `read_` to `taken_`.
  std::array<awaited_time, core::tournament::max_awaited> awaited_;
  unsigned read_ = 0;
  unsigned taken_ = 0;
  std::atomic<core::candidate> best_;
  std::atomic<bool> is_over_ = false;
};

} // namespace kiln::runtime::cuda
