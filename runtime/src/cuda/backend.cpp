// The back-end interface on the driver API. Destructors ignore the driver's answer: at exit it is
// `CUDA_ERROR_DEINITIALIZED`, and any other failure is reported by the next call that can throw.
#include "src/cuda/backend.hpp"

#include "src/backend/callbacks.hpp"
#include "src/cuda/copies.hpp"
#include "src/cuda/copy_kernel.hpp"
#include "src/cuda/graphs.hpp"
#include "src/cuda/launch.hpp"
#include "src/cuda/loading.hpp"
#include "src/cuda/memory.hpp"
#include "src/cuda/reachability.hpp"
#include "src/cuda/streams.hpp"
#include "src/cuda/variables.hpp"
#include "src/support/fail.hpp"

namespace kiln::runtime::cuda {
namespace {

bool is_in_way_of_capture(stream_ref on) {
  auto state = capture_status::none;
  const status code = driver.cuStreamIsCapturing(on.native_handle(), &state);
  return code == status::implicit_capture ||
         (code == status::success && state != capture_status::none);
}

class cuda_backend final : public backend {
public:
  cuda_backend(int device_count, int default_device) : contexts_(device_count, default_device) {}

  backend_kind kind() const override { return backend_kind::cuda; }
  int device_count() const override { return contexts_.device_count(); }
  int current_device() override { return contexts_.current().gpu.ordinal; }
  void select_device(int device) override { contexts_.select(device); }
  void enter_device(int device) override {
    check(driver.cuCtxPushCurrent(contexts_.primary(device)), "switch to another GPU");
  }
  void leave_device() noexcept override { pop_context(); }
  const device_properties& properties(int device) override {
    return contexts_.gpu(device).properties;
  }
  void synchronize() override {
    wait_and_report(std::nullopt, [&] {
      contexts_.current().synchronize();
      return true;
    });
  }

  void launch(kernel& target, const launch_request& request, void* block) override {
    const context_scope where(contexts_, request.stream);
    cuda::launch(*where, target, request, block);
  }
  index_t max_resident_blocks(kernel& target, const launch_request& request) override {
    return cuda::max_resident_blocks(contexts_.current(), target, request);
  }
  void unload(module& code) noexcept override { cuda::unload(contexts_, code); }

  detail::allocation allocate(detail::memory_kind kind, std::size_t bytes, detail::contents initial,
                              const stream_ref* on) override {
    if (const recorder* const own = recorder::of_this_thread();
        own && !on && kind == detail::memory_kind::device)
      on = &own->stream;
    const context_scope where(contexts_, on ? *on : stream_ref());
    return cuda::allocate(*where, kind, bytes, initial, on);
  }
  void deallocate(detail::allocation memory) noexcept override { cuda::deallocate(memory); }
  void release_cached_memory() override { contexts_.current().pool.trim(); }
  void copy(const void* from, void* to, std::size_t bytes, const stream_ref* on) override {
    if (on)
      return queue_copy(contexts_, from, to, bytes, *on);
    synchronize();
    wait_and_report(std::nullopt, [&] {
      copy_and_wait(contexts_, from, to, bytes);
      return true;
    });
  }

  void copy_strided(const strided_copy& copy, stream_ref on) override {
    queue_strided_copy(contexts_, copy, on);
  }
  void read_variable(const void* variable, void* value, std::size_t bytes) override {
    cuda::read_variable(contexts_.current(), variable, value, bytes);
  }
  void write_variable(void* variable, const void* value, std::size_t bytes) override {
    cuda::write_variable(contexts_.current(), variable, value, bytes);
  }

  bool is_pageable(const void* data) override { return inspect(data).type == memory_type::unknown; }
  void check_reachable(const void* data) override {
    const device& gpu = contexts_.current().gpu;
    if (!gpu.reaches_pageable_memory && is_pageable(data))
      refuse("device_view: the pointer is to ordinary host memory, which ", gpu.name,
             " cannot reach; copy it with kiln::to_device, or pass it as kiln::in, out or inout");
  }
  void check_device(const void* data, stream_ref on, std::string_view call) override {
    if (device_count() > 1)
      check_array(*context_scope(contexts_, on), address_of(data), call);
  }
  int device_of(const void* data) override {
    const int current = current_device();
    const int home = contexts_.home_of(data);
    return home < 0 ? current : home;
  }
  void export_memory(const void* data, detail::memory_name& name) override {
    const int home = device_of(data);
    const context_scope where(contexts_,
                              home == current_device() ? nullptr : contexts_.primary(home));
    cuda::export_memory(data, name);
  }
  detail::allocation import_memory(const detail::memory_name& name) override {
    return cuda::import_memory(contexts_.current(), name);
  }

  CUstream_st* create_stream() override { return streams_.create(); }
  void destroy(stream_ref owned) noexcept override { streams_.destroy(owned); }
  int device_of(stream_ref on) override { return context_scope(contexts_, on)->gpu.ordinal; }
  void synchronize(stream_ref on) override { streams_.ask(driver.cuStreamSynchronize, on); }
  bool is_done(stream_ref on) override { return streams_.ask(driver.cuStreamQuery, on); }
  void wait(stream_ref on, const event::state& marker) override { streams_.wait(on, marker); }
  void add_callback(stream_ref on, std::unique_ptr<host_call> callback) override {
    streams_.add_callback(on, std::move(callback));
  }

  void create(event::state& marker) override { streams_.create(marker); }
  void destroy(event::state& marker) noexcept override { stream_table::destroy(marker); }
  void record(event::state& marker, stream_ref on) override { streams_.record(marker, on); }
  void synchronize(const event::state& marker) override {
    stream_table::ask(driver.cuEventSynchronize, marker);
  }
  bool is_done(const event::state& marker) override {
    return stream_table::ask(driver.cuEventQuery, marker);
  }
  double elapsed_ms(const event::state& start, const event::state& stop) override {
    if (start.home != stop.home)
      refuse("elapsed_ms needs two events that were recorded on one GPU");
    const relaxed_capture relaxed;
    float milliseconds = 0;
    check(driver.cuEventElapsedTime(&milliseconds, start.handle, stop.handle), "time two events");
    return milliseconds;
  }

  std::unique_ptr<recorder> begin_capture(stream_ref on) override {
    return cuda::begin_capture(contexts_, on);
  }
  bool is_captured(stream_ref on) override {
    auto state = capture_status::none;
    return on.native_handle() &&
           driver.cuStreamIsCapturing(on.native_handle(), &state) == status::success &&
           state != capture_status::none;
  }
  stream_ref captured_stream() override {
    if (const recorder* const own = recorder::of_this_thread())
      return own->stream;
    return capture_table::has_this_thread_captured()
               ? contexts_.current().captures.stream_of_this_thread()
               : stream_ref();
  }
  void check_wait(const stream_ref* on, const char* call) override {
    if (recorder::of_this_thread())
      refuse_wait_in_capture(call);
    // Even this may fail after a trap, of which the kernel's report says more.
    wait_and_report(on ? awaited(on->native_handle()) : std::nullopt, [&] {
      context& here = contexts_.current();
      if (on ? is_in_way_of_capture(*on) : here.captures.has_foreign_capture())
        refuse_wait_in_capture(call);
      return false;
    });
  }

private:
  context_table contexts_;
  stream_table streams_{contexts_};
};

} // namespace

core::result<std::unique_ptr<backend>> start(int default_device) {
  const core::result<int> count = load_driver();
  if (!count)
    return count.error();
  return std::unique_ptr<backend>(std::make_unique<cuda_backend>(*count, default_device));
}

} // namespace kiln::runtime::cuda
