// The graph captures that are going on in one context.
//
// A call that waits for a whole context, or records an event for it, ends every capture in it, and
// the driver offers no way to ask whether there is one. So Kiln keeps track of its own captures,
// and of any other that it has given work to.
#pragma once

#include "src/backend/graphs.hpp"
#include "src/cuda/driver.hpp"

#include <chrono>
#include <condition_variable>
#include <vector>

namespace kiln::runtime::cuda {

/// The driver then keeps them until the graph, its copies and all their launches are gone. That
/// adds about 2 µs to each launch.
void hand_to_driver(std::shared_ptr<graph_holdings> holdings, CUgraph_st* graph);

/// Its context must be current, except for the functions that a `std::shared_lock` calls. While
/// such a lock is held, no known capture is going on and none of Kiln's begins.
class capture_table {
public:
  /// Call this before `on` gets work. Gives the holdings of the graph that the work will go into,
  /// if any. Refuses work that would spoil a capture, or escape `kiln::capture`. `action` completes
  /// "cannot ...".
  std::shared_ptr<graph_holdings> admit(stream_ref on, const char* action) {
    auto state = capture_status::none;
    const status code = driver.cuStreamIsCapturing(on.native_handle(), &state);
    if (code == status::success && state == capture_status::none && !recorder::of_this_thread())
      return nullptr;
    return admit_in_capture(on, code, state, action);
  }
  /// The same, but asks the driver about the default stream only if a capture is known.
  std::shared_ptr<graph_holdings> admit_launch(stream_ref on) {
    if (!on.native_handle() && count_.load(std::memory_order_relaxed) == 0 &&
        !recorder::of_this_thread())
      return nullptr;
    return admit(on, "launch a kernel");
  }

  /// Kiln's own, whose holdings the caller must keep. Waits for the holders of a lock first.
  std::shared_ptr<graph_holdings> begin(stream_ref on);
  /// Gives the driver's answer, and the graph unless that failed.
  status end(stream_ref on, CUgraph_st*& graph) noexcept;

  /// Of a capture that the calling thread has given work to, or else the default stream.
  stream_ref stream_of_this_thread();
  bool has_foreign_capture();
  /// Whether the program has lately begun captures by itself, on other threads only. The next one
  /// is unknown from its start until its first work for Kiln.
  bool may_have_unknown_capture() const;
  /// Whether the calling thread has given work to a foreign capture, in any context.
  static bool has_this_thread_captured() { return has_captured_; }

  /// Gives other threads' `kiln::capture`s some time to end, and then throws.
  void lock_shared();
  bool try_lock_shared();
  void unlock_shared();

private:
  struct capture {
    std::uint64_t id;
    stream_ref stream;
    std::thread::id thread;
    /// Kiln's stream that is part of a foreign capture until that ends. The capture's own stream
    /// cannot be asked, since its owner may destroy it.
    CUstream_st* witness;
    std::weak_ptr<graph_holdings> holdings;
  };

  std::shared_ptr<graph_holdings> admit_in_capture(stream_ref on, status code, capture_status state,
                                                   const char* action);
  std::shared_ptr<graph_holdings> note(stream_ref on, bool is_foreign);
  /// Needs `mutex_`.
  bool is_foreign_capture_on();
  void leave();

  static constinit inline thread_local bool has_captured_ = false;

  std::mutex mutex_;
  std::vector<capture> captures_;
  std::atomic<std::size_t> count_ = 0;
  std::atomic<std::chrono::steady_clock::time_point> expects_captures_until_;

  std::condition_variable changed_;
  int own_captures_ = 0; ///< with those that are about to begin
  int holders_ = 0;
  int waiters_ = 0;
  std::uint64_t round_ = 0; ///< advances when the waiters become holders
};

} // namespace kiln::runtime::cuda
