// What the rest of the runtime asks of a back end. Arguments arrive checked, and sizes non-zero.
#pragma once

#include <kiln/backend.hpp>
#include <kiln/detail/buffer.hpp>
#include <kiln/graph.hpp>

#include "src/launch/request.hpp"

#include <chrono>
#include <memory>
#include <string_view>

struct kiln::event::state {
  CUevent_st* handle = nullptr;
  const void* home = nullptr;                 ///< the back end's note of where `handle` was made
  std::chrono::steady_clock::time_point time; ///< on the CPU back end
  CUstream_st* stream = nullptr;              ///< that it was last recorded on
  bool recorded = false;
  bool is_captured = false; ///< it marks a point in a graph, which the host cannot wait for
};

namespace kiln::detail {
struct memory_name;
} // namespace kiln::detail

namespace kiln::runtime {

class host_call;
struct kernel;
struct module;
struct strided_copy;

/// Every function may be called from many threads. A back end is never destroyed.
class backend {
public:
  virtual ~backend() = default;

  virtual backend_kind kind() const = 0;
  virtual int device_count() const = 0;
  virtual int current_device() = 0;
  virtual void select_device(int device) = 0;
  /// Makes `device` current on this thread only, until `leave_device`.
  virtual void enter_device(int device) = 0;
  virtual void leave_device() noexcept = 0;
  virtual const device_properties& properties(int device) = 0;
  virtual void synchronize() = 0;

  /// The step that every way of launching ends in. `block` holds the packed parameters, is
  /// aligned for them, and has room for the most that any kernel takes. Makes no heap allocation
  /// once `target` has run, except to start measuring a kind of launch, and in a capture.
  virtual void launch(kernel& target, const launch_request& request, void* block) = 0;
  /// For the block and the shared memory of `request`, whose grid is not empty.
  virtual index_t max_resident_blocks(kernel& target, const launch_request& request) = 0;
  /// Waits for the kernels of `code`, and frees what `launch` attached to it.
  virtual void unload(module& code) noexcept = 0;

  /// As `detail::allocate`.
  virtual detail::allocation allocate(detail::memory_kind kind, std::size_t bytes,
                                      detail::contents initial, const stream_ref* on) = 0;
  virtual void deallocate(detail::allocation memory) noexcept = 0;
  virtual void release_cached_memory() = 0;
  /// Between any two kinds of memory. With no stream, it follows all other work and then waits.
  virtual void copy(const void* from, void* to, std::size_t bytes, const stream_ref* on) = 0;
  /// Within memory that the stream's device reaches.
  virtual void copy_strided(const strided_copy& copy, stream_ref on) = 0;
  /// `variable` is the host's address of a tagged variable, or of a part of one. Nothing is
  /// running.
  virtual void read_variable(const void* variable, void* value, std::size_t bytes) = 0;
  virtual void write_variable(void* variable, const void* value, std::size_t bytes) = 0;
  /// Whether this is ordinary host memory, of which the driver knows nothing.
  virtual bool is_pageable(const void* data) = 0;
  /// Throws if kernels cannot use the memory at `data`.
  virtual void check_reachable(const void* data) = 0;
  /// Throws if `data`, which `call` is about to use on `on`, is on a device that this cannot reach.
  virtual void check_device(const void* data, stream_ref on, std::string_view call) = 0;
  /// The device that holds `data`, or else the current one.
  virtual int device_of(const void* data) = 0;
  /// Fills in the `allocation` and `offset` of `name`. Throws if the memory cannot be shared.
  virtual void export_memory(const void* data, detail::memory_name& name) = 0;
  virtual detail::allocation import_memory(const detail::memory_name& name) = 0;

  virtual CUstream_st* create_stream() = 0;
  virtual void destroy(stream_ref owned) noexcept = 0;
  virtual int device_of(stream_ref on) = 0;
  virtual void synchronize(stream_ref on) = 0;
  virtual bool is_done(stream_ref on) = 0;
  virtual void wait(stream_ref on, const event::state& marker) = 0;
  virtual void add_callback(stream_ref on, std::unique_ptr<host_call> callback) = 0;

  virtual void create(event::state& marker) = 0;
  virtual void destroy(event::state& marker) noexcept = 0;
  /// Also sets `is_captured`.
  virtual void record(event::state& marker, stream_ref on) = 0;
  virtual void synchronize(const event::state& marker) = 0;
  virtual bool is_done(const event::state& marker) = 0;
  virtual double elapsed_ms(const event::state& start, const event::state& stop) = 0;

  virtual std::unique_ptr<detail::recorder> begin_capture(stream_ref on) = 0;
  virtual bool is_captured(stream_ref on) = 0;
  /// Of the capture that this thread is known to be in, or else the default stream.
  virtual stream_ref captured_stream() = 0;
  /// Refuses `call`, which is about to wait for `on` or with none for the device, if that would
  /// spoil a capture.
  virtual void check_wait(const stream_ref* on, const char* call) = 0;
};

} // namespace kiln::runtime
