// What is needed to run a block. Kept between launches, so that a warm one allocates nothing.
#pragma once

#include "src/cpu/block_scheduler.hpp"

#include <algorithm>
#include <memory>

namespace kiln::runtime::cpu {

/// Grows to the most that has been asked of it.
class shared_memory {
public:
  char* reserve(std::size_t bytes, std::size_t alignment) {
    alignment = std::max(alignment, min_alignment);
    if (storage_.size() < bytes + alignment)
      storage_.resize(bytes + alignment);
    void* start = storage_.data();
    std::size_t room = storage_.size();
    return static_cast<char*>(std::align(alignment, bytes, start, room));
  }

private:
  /// What `dynamic_shared` promises.
  static constexpr std::size_t min_alignment = 128;

  std::vector<char> storage_;
};

struct workspace {
  shared_memory static_shared;
  shared_memory dynamic_shared;
  block_scheduler scheduler;
  block_state state = block_state::ended; ///< between the rounds of a cooperative launch
  workspace* next = nullptr;
};

/// Borrows an idle workspace. They are not `thread_local`: static destructors may launch.
class workspace_lease {
public:
  workspace_lease() {
    const std::scoped_lock lock(mutex);
    held_ = idle ? std::exchange(idle, idle->next) : new workspace;
  }
  workspace_lease(const workspace_lease&) = delete;
  ~workspace_lease() {
    held_->scheduler.release();
    const std::scoped_lock lock(mutex);
    held_->next = std::exchange(idle, held_);
  }

  workspace& operator*() const { return *held_; }
  workspace* operator->() const { return held_; }

private:
  static constinit inline std::mutex mutex;
  static constinit inline workspace* idle = nullptr;
  workspace* held_;
};

} // namespace kiln::runtime::cpu
