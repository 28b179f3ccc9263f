// What the back ends' graphs and captures have in common.
#pragma once

#include <kiln/graph.hpp>

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <thread>

class kiln::detail::graph_state {
public:
  virtual ~graph_state() = default;
  virtual void launch(stream_ref on) const = 0;
  virtual CUgraphExec_st* handle() const noexcept { return nullptr; }
};

/// A `kiln::capture` in progress. Its destructor ends one that was not finished.
class kiln::detail::recorder {
public:
  /// Throws if the calling thread is in a capture already.
  explicit recorder(stream_ref on);
  recorder(const recorder&) = delete;
  virtual ~recorder();

  virtual std::unique_ptr<graph_state> finish() = 0;

  static recorder* of_this_thread() {
    return count_.load(std::memory_order_relaxed) == 0 ? nullptr : find();
  }

  const stream_ref stream;

private:
  static recorder* find();

  static constinit inline std::atomic<int> count_ = 0;
  const std::thread::id thread_ = std::this_thread::get_id();
};

namespace kiln::runtime {

using detail::graph_state;
using detail::recorder;

/// What must live as long as a graph.
class graph_holdings {
public:
  void keep(std::shared_ptr<void> object);
  /// The same for what a launch of the graph may use after the graph has been destroyed. An array
  /// is not of that kind, since its memory outlasts all work anyway.
  void keep_for_launches(std::shared_ptr<void> object);
  bool must_outlast_launches() const { return must_outlast_launches_; }
  /// If it is in one of Kiln's arrays.
  void keep_array_at(const void* data);
  /// Takes every word of a launch's parameters for a pointer, so that none in a struct is missed.
  void keep_arrays_in(const void* block, std::size_t bytes);

private:
  std::mutex mutex_;
  std::set<std::shared_ptr<void>> kept_;
  std::atomic<bool> must_outlast_launches_ = false;
};

[[noreturn]] void refuse_wait_in_capture(const char* call);

} // namespace kiln::runtime
