// Runs the threads of one block as fibers on the calling thread. A thread runs until it waits or
// ends, and then switches straight to the next one that is ready.
#pragma once

#include <kiln/detail/abi.hpp>

#include "src/cpu/fiber.hpp"

#include <utility>

namespace kiln::runtime::cpu {

struct block_thread {
  detail::thread_context context;
  fiber* stack;
  block_thread* next;     ///< in the one queue that holds this thread
  const char* waiting_at; ///< "file:line", while it waits
};

class thread_queue {
public:
  std::uint32_t size() const { return size_; }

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

class block_scheduler {
public:
  /// The scheduler of the kernel's thread that calls this.
  static block_scheduler& current();

  /// Takes a fiber for each thread of a block of the shape in `model`, until `release`.
  void acquire(const detail::thread_context& model);
  void release() noexcept;

  /// Makes every thread ready to run `entry` in the block whose index is in `block`.
  void start(detail::cpu_entry entry, const void* parameters, const detail::thread_context& block);
  /// Runs until no thread is ready, and gives the number that have not ended. Those wait for
  /// something outside the block, or for each other in vain.
  std::uint32_t resume();

  // For the running thread. An operation that involves other threads is made of these two: it
  // waits in a queue of its own, and whoever completes it wakes that queue.

  /// Joins `queue`; if `completes`, wakes it. Returns when this thread's turn has come again.
  void wait(thread_queue& queue, const char* site, bool completes);
  void wake(thread_queue& queue) { ready_.append(queue); }

  /// As on a GPU, threads that have ended count as arrived.
  void barrier(const char* site) { wait(barrier_, site, barrier_.size() + 1 == live_); }

private:
  [[noreturn]] static void fiber_body();
  static fiber_pool& pool();
  static void run_thread();
  void switch_from(fiber& self);

  detail::cpu_entry entry_ = nullptr;
  const void* parameters_ = nullptr;
  std::vector<fiber*> fibers_;
  std::vector<block_thread> threads_;
  thread_queue ready_;
  thread_queue barrier_;
  std::uint32_t live_ = 0;
  block_thread* running_ = nullptr;
  fiber* home_ = nullptr; ///< the caller of `resume`
  const detail::thread_context** context_slot_ = nullptr;
};

} // namespace kiln::runtime::cpu
