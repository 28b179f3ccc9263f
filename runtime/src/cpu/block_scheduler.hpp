// Runs the threads of one block as fibers on the calling thread. A thread runs until it waits or
// ends, and then switches straight to the next one that is ready.
#pragma once

#include <kiln/detail/abi.hpp>
#include <kiln/detail/failure.hpp>

#include "src/cpu/fiber.hpp"
#include "src/cpu/warp.hpp"

#include <atomic>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace kiln::runtime::cpu {

/// A call at which a thread waits.
struct wait_point {
  const char* what; ///< as the user knows it
  const char* site; ///< "file:line"
};

struct block_thread {
  detail::thread_context context;
  fiber* stack;
  std::uint32_t rank; ///< in the block, with x running fastest
  bool ended = true;
  bool reached_end = false;     ///< of the kernel's body, and not by a `return`
  block_thread* next = nullptr; ///< in the one queue that holds this thread
  wait_point waiting_at = {};
  lane_set active_lanes = 0; ///< the answer to its `activemask`
  /// The phase of the cluster's barrier in which it has arrived; 0 once it has waited.
  std::uint64_t cluster_arrival = 0;
};

class thread_queue {
public:
  std::uint32_t size() const { return size_; }
  const block_thread& front() const { return *first_; }

  void push(block_thread& thread) {
    thread.next = nullptr;
    (size_++ ? last_->next : first_) = &thread;
    last_ = &thread;
  }
  /// Null if there is none.
  block_thread* pop() {
    if (size_ == 0)
      return nullptr;
    --size_;
    return std::exchange(first_, first_->next);
  }
  /// Empties `other` onto the end.
  void append(thread_queue& other) {
    if (other.size_ == 0)
      return;
    (size_ ? last_->next : first_) = other.first_;
    last_ = other.last_;
    size_ += std::exchange(other.size_, 0);
  }

private:
  block_thread* first_ = nullptr;
  block_thread* last_ = nullptr;
  std::uint32_t size_ = 0;
};

inline bool has_failed(detail::failure_report& report) {
  return std::atomic_ref(report.state).load(std::memory_order_relaxed) != report.vacant;
}

/// Why no thread of a block is ready.
enum class block_state : std::uint8_t {
  ended,
  yielded,         ///< some thread polls memory, and can go on at any time
  at_grid_barrier, ///< all of them
  stuck,           ///< they wait for each other in vain
};

class block_scheduler {
public:
  /// The scheduler of the kernel's thread that calls this. Once that thread has waited it may be on
  /// another OS thread, so a function calls this once, before it waits.
  static block_scheduler& current();

  /// Takes a fiber for each thread of a block of the shape in `model`, until `release`.
  void acquire(const detail::thread_context& model);
  /// Abandons any threads that have not ended.
  void release() noexcept;

  /// Makes every thread ready to run `entry` in the block whose index is in `block`.
  void start(detail::cpu_entry entry, const void* parameters, const detail::thread_context& block);
  /// Runs until no thread is ready.
  block_state resume();
  void open_grid_barrier() { ready_.append(grid_barrier_); }
  /// The block's index, and where its threads are.
  std::string describe() const;

  /// Makes it one of a cluster's `blocks`, which are in the order of their ranks. With none, it is
  /// a cluster of its own again.
  void join(std::span<block_scheduler* const> blocks) { cluster_ = blocks; }
  std::span<block_scheduler* const> cluster() const {
    return cluster_.empty() ? std::span(&alone_, 1) : cluster_;
  }
  const detail::thread_context& block_context() const { return threads_.front().context; }
  /// Another block of the cluster may have woken them.
  bool has_ready_threads() const { return ready_.size() != 0; }
  bool has_polling_threads() const { return yielded_.size() != 0; }
  bool has_ended() const { return live_ == 0; }

  // For the running thread.

  struct tally {
    std::uint32_t ayes;
    std::uint32_t threads;
  };
  tally barrier(const char* site, bool vote);
  void grid_barrier(const char* site) { wait(grid_barrier_, {"the grid's sync", site}); }
  /// These are false if the thread does not call them by turns.
  bool arrive_in_cluster();
  bool wait_in_cluster(const char* site);
  std::uint32_t warp_operation(wait_point where, const warp_request& request);
  lane_set activemask(const char* site);
  void poll() {
    if (++polls_ % polls_per_turn == 0)
      wait(yielded_, {"a polling loop", ""});
  }
  void reach_end() { running_->reached_end = true; }
  /// For a call that breaks a rule: never returns, and `why` says what the thread is stuck at.
  void refuse(wait_point why);

private:
  static constexpr std::uint32_t polls_per_turn = 16;

  [[noreturn]] static void fiber_body();
  static fiber_pool& pool();
  static void run_thread();
  void end(block_thread& thread);
  void switch_from(fiber& self);
  void wait(thread_queue& queue, wait_point where);
  bool holds_whole_block(const thread_queue& queue) const;
  void open_barrier_if_complete();
  void open_cluster_barrier_if_complete();
  void wake_lanes(std::uint32_t warp_index, lane_set lanes);
  void answer_activemask();

  detail::cpu_entry entry_ = nullptr;
  const void* parameters_ = nullptr;
  std::vector<fiber*> fibers_;
  std::vector<block_thread> threads_;
  std::vector<warp> warps_;
  thread_queue ready_;
  thread_queue yielded_;
  thread_queue converging_; ///< at `activemask`
  thread_queue barrier_;
  thread_queue grid_barrier_;
  thread_queue cluster_barrier_;
  block_scheduler* const alone_ = this;
  std::span<block_scheduler* const> cluster_;
  std::uint64_t cluster_phase_ = 1;
  std::uint32_t cluster_arrivals_ = 0; ///< in this phase, by threads that have not ended
  bool at_different_barriers_ = false;
  bool any_ran_to_end_ = false;
  std::uint32_t ayes_ = 0; ///< among the threads at the barrier
  tally last_tally_{};
  std::uint32_t polls_ = 0;
  std::uint32_t live_ = 0;
  block_thread* running_ = nullptr;
  fiber* home_ = nullptr; ///< the caller of `resume`
  const detail::thread_context** context_slot_ = nullptr;
};

} // namespace kiln::runtime::cpu
