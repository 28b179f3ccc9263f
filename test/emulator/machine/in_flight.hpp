// Asynchronous work that has been started. It is treated as badly as a GPU may treat it: a copy
// spoils its target at once and fills it only at the wait, and what is read must not change before.
#pragma once

#include "emulator/machine/warp.hpp"

#include <deque>

namespace kiln::emulator {

/// Bytes on their way. With no source they are zeros.
struct piece {
  std::byte* to;
  const std::byte* from;
  u64 bytes;

  /// All bits are set, which is a NaN in every format.
  void spoil() const;
  void land() const;
};

/// Shared memory as it was when something began to read it.
class snapshot {
public:
  void add(const std::byte* from, u64 bytes);
  bool is_current() const;
  std::span<const std::byte> bytes() const { return bytes_; }

private:
  std::vector<std::span<const std::byte>> places_;
  std::vector<std::byte> bytes_;
};

/// Operations that `commit_group` and `wait_group` count.
template <class Operation>
class groups {
public:
  std::deque<Operation> pending;

  u64 started() const { return completed_ + pending.size(); }
  void commit() { ends_.push_back(started()); }
  /// How many of the pending operations are older than the last `left` groups.
  std::size_t older_than(u64 left) const {
    return ends_.size() > left ? std::max(ends_[ends_.size() - left - 1], completed_) - completed_
                               : 0;
  }

  /// Completes the first `count` that were ever started.
  template <class Complete>
  void complete_first(u64 count, Complete complete) {
    for (; completed_ < count; ++completed_, pending.pop_front())
      complete(pending.front());
  }
  template <class Complete>
  void wait(u64 left, Complete complete) {
    for (; ends_.size() > left; ends_.pop_front())
      complete_first(ends_.front(), complete);
  }

private:
  std::deque<u64> ends_;
  u64 completed_ = 0;
};

/// A bulk copy from shared to global memory.
struct bulk_store {
  snapshot source;
  std::vector<std::span<std::byte>> targets; ///< for the source's bytes, in order
  bool has_read = false;

  void finish_reading(const warp& user, unsigned lane);
  void land() const;
};

struct work_in_flight {
  std::array<groups<piece>, warp_size> copies;
  std::array<groups<bulk_store>, warp_size> stores;
  groups<snapshot> products;

  /// For when the block has ended.
  void finish(const warp& user);
};

} // namespace kiln::emulator
