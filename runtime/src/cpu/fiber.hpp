// Fibers, and the pool that keeps them between launches.
#pragma once

#include "src/cpu/sanitizers.hpp"

#include <boost/context/detail/fcontext.hpp>

#include <condition_variable>
#include <mutex>
#include <vector>

namespace kiln::runtime::cpu {

/// A stack and a place to resume on it. Built on Boost.Context's lowest layer, because its `fiber`
/// class does not tell a sanitizer about switches unless Boost itself is rebuilt for that one.
class fiber {
public:
  using body = void (*)();

  /// Stands for the calling thread's own stack.
  fiber();
  /// Starts in `run`, which never returns, at the first switch to it.
  fiber(body run, char* stack, std::size_t stack_size);
  fiber(const fiber&) = delete;

  /// Forgets what this fiber, which is not running, was doing.
  void restart();

  /// Called on this fiber; returns when another switches back to it.
  void switch_to(fiber& next) {
    if (__sanitizer_start_switch_fiber)
      __sanitizer_start_switch_fiber(&fake_stack_, next.stack_, next.stack_size_);
    if (__tsan_switch_to_fiber)
      __tsan_switch_to_fiber(next.tsan_fiber_, 0);
    target_ = &next;
    arrive(boost::context::detail::jump_fcontext(next.resume_at_, this));
  }

private:
  static void start(boost::context::detail::transfer_t from);

  void arrive(boost::context::detail::transfer_t from) {
    fiber& previous = *static_cast<fiber*>(from.data);
    previous.resume_at_ = from.fctx;
    if (__sanitizer_finish_switch_fiber)
      __sanitizer_finish_switch_fiber(fake_stack_, &previous.stack_, &previous.stack_size_);
  }

  boost::context::detail::fcontext_t resume_at_ = nullptr;
  fiber* target_ = nullptr; ///< of the last switch, by which a new fiber finds itself
  body run_ = nullptr;
  const void* stack_ = nullptr;
  std::size_t stack_size_ = 0;
  void* fake_stack_ = nullptr;
  void* tsan_fiber_ = nullptr;
};

/// Fibers that all run one body. They are never freed.
class fiber_pool {
public:
  /// Room for the 512 KiB that a GPU's thread may use, and for unoptimised code.
  static constexpr std::size_t stack_bytes = std::size_t{768} << 10;

  explicit fiber_pool(fiber::body run);

  /// This many can be taken at once on any machine.
  static std::size_t least_capacity();

  /// Fills the empty `taken`. Waits for others to give theirs back if no more may be made.
  void take(std::size_t count, std::vector<fiber*>& taken);
  void give_back(std::vector<fiber*>& taken) noexcept;

private:
  fiber* create();

  const fiber::body run_;
  std::size_t capacity_;
  std::size_t created_ = 0;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<fiber*> idle_;
};

} // namespace kiln::runtime::cpu
