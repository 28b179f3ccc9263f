// Devices, and what Kiln keeps for each CUDA context that it has met.
#pragma once

#include <kiln/backend.hpp>
#include <kiln/stream.hpp>

#include "src/cuda/pool.hpp"

#include <atomic>
#include <deque>
#include <mutex>
#include <vector>

namespace kiln::runtime::cuda {

struct device {
  int ordinal = 0;
  std::string name;
  device_properties properties;
  bool has_pools = false;
  bool reaches_pageable_memory = false;
  CUctx_st* primary = nullptr; ///< once Kiln has retained it
};

struct context {
  context(CUctx_st* handle, unsigned long long id, const device& gpu)
      : handle(handle), id(id), gpu(gpu), pool(*this) {}

  /// False once its owner has destroyed or reset it.
  bool is_alive() const noexcept;

  CUctx_st* const handle;
  const unsigned long long id; ///< unlike the handle, never reused
  const device& gpu;
  memory_pool pool;
};

class context_table {
public:
  context_table(int device_count, int default_device);

  int device_count() const { return static_cast<int>(devices_.size()); }
  const device& gpu(int ordinal) const { return devices_[ordinal]; }

  /// This thread's context. Without one, it gets the default device's primary context.
  context& current();
  void select(int ordinal);
  CUctx_st* primary(int ordinal);

  /// Waits for the work of every context, whatever has become of it.
  void drain() noexcept;

private:
  /// The default device, for a context that Kiln has not met.
  int last_device_of(CUctx_st* handle);
  context& find_or_add(CUctx_st* handle, unsigned long long id);

  std::vector<device> devices_;
  std::atomic<int> default_device_;
  std::mutex mutex_;
  std::deque<context> contexts_;
};

/// Makes a context current, and restores the thread's own afterwards.
class context_scope {
public:
  /// Null keeps the current one.
  context_scope(context_table& table, CUctx_st* wanted);
  /// The context that `on` belongs to.
  context_scope(context_table& table, stream_ref on);
  context_scope(const context_scope&) = delete;
  ~context_scope();

  context& operator*() const { return *context_; }
  context* operator->() const { return context_; }

private:
  void enter(context_table& table, CUctx_st* wanted);

  context* context_;
  bool pushed_ = false;
};

} // namespace kiln::runtime::cuda
