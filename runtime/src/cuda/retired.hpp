// The memory of one context's destroyed arrays, until no kernel can be using it.
//
// No single stream is safe to free an array on: kernels on any stream may still use it, also ones
// that Kiln never saw. So destroying an array calls nothing in the driver, and its memory is freed
// in one of three ways:
//
// - The program waits for the device anyway.
// - Enough has gathered for a fence: an event behind all of the context's work. No stream waits for
//   it. Later allocations ask whether it has been reached. A fence would end a graph capture, so it
//   is put off during one.
// - A stream runs so far ahead of the GPU that its dead arrays fill a sixteenth of the memory. Then
//   that stream waits for the fences, on the device, and gets its memory back.
//
// Only a pool's memory can be freed without a wait on the host, so the rest gets no fence. When
// enough of that has gathered, the destructor waits for the device.
#pragma once

#include "src/cuda/driver.hpp"

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

namespace kiln::runtime::cuda {

struct context;

enum class memory_source : std::uint8_t { pool, driver, page_locked, other_process };

struct retired_block {
  device_address address;
  std::size_t bytes;
  memory_source source;
  CUstream_st* made_on = nullptr; ///< only compared, since it may be gone
  const context* made_in = nullptr;
};

/// Knows how much its blocks count for.
class block_list {
public:
  block_list() = default;
  explicit block_list(const retired_block& only);

  void take_all(block_list& other) noexcept;
  retired_block pop();
  bool empty() const { return blocks_.empty(); }
  std::size_t weight() const { return weight_; }
  retired_block& front() { return blocks_.front(); }
  /// Takes one of the first few, if that has just this size and origin. Gives its address, or zero.
  device_address take_match(std::size_t bytes, const context& made_in);
  bool has_one_made_on(const CUstream_st* stream) const;

private:
  std::list<retired_block> blocks_;
  std::size_t weight_ = 0;
};

/// All but `add`, `note_use_elsewhere` and `pass_to` need the context to be current.
class retired_memory {
public:
  explicit retired_memory(context& owner) : owner_(owner) {}

  /// Takes the list's only block. Calls nothing in the driver.
  void add(block_list& one) noexcept;
  /// From now on, work on every GPU counts as a possible user.
  void note_use_elsewhere() { is_used_elsewhere_ = true; }
  /// When the context is dead. Its pool's memory has outlived it, and the rest has not.
  void pass_to(retired_memory& heir) noexcept;

  /// Before `bytes` are allocated on `on`, which is not being captured. Gives a block of that size
  /// which nothing uses, if one is at hand, and otherwise zero.
  device_address recycle(CUstream_st* on, std::size_t bytes);
  void fence_if_due();
  /// After an array that is not the pool's was destroyed.
  void free_unpooled_if_due() noexcept;

  /// Waits for the context, and frees what no other can be using. Needs a lock on its captures.
  void synchronize();
  /// The same, but also waits for those others.
  void free_all();

private:
  struct fenced_blocks {
    std::vector<std::unique_ptr<CUevent_st, status (*)(CUevent_st*)>> fences;
    block_list blocks;
  };
  enum class others : std::uint8_t { spared, awaited };

  std::size_t budget() const;
  bool is_due(std::size_t weight) const;
  std::vector<context*> other_users(bool of_host_memory) const;
  void take(block_list& from, block_list& into);
  std::size_t incoming_weight(const block_list& incoming) const;

  // These need `mutex_`.
  void fence();
  void poll();
  bool is_short_of_memory(const CUstream_st* on, std::size_t bytes);

  void wait_and_free(others policy);
  void free(block_list& blocks, CUstream_st* on, std::size_t enough = SIZE_MAX);

  context& owner_;
  std::atomic<bool> is_used_elsewhere_ = false;

  /// Never held during a call of the driver, which may be waiting for a callback that adds.
  mutable std::mutex incoming_mutex_;
  block_list pooled_;
  block_list unpooled_;
  retired_memory* heir_ = nullptr;

  std::mutex mutex_;
  std::list<fenced_blocks> fenced_;
  block_list unused_; ///< whose fences have been reached
  std::size_t unpolled_weight_ = 0;
};

} // namespace kiln::runtime::cuda
