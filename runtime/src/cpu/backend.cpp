// The back-end interface on the host. All work is finished when the call that submits it returns,
// so there is nothing for streams and events to order.
#include "src/cpu/backend.hpp"

#include "src/backend/blocks.hpp"
#include "src/backend/callbacks.hpp"
#include "src/backend/process.hpp"
#include "src/backend/strided_copy.hpp"
#include "src/cpu/graphs.hpp"
#include "src/cpu/launch.hpp"
#include "src/cpu/memory.hpp"
#include "src/cuda/driver.hpp"
#include "src/launch/pointers.hpp"
#include "src/launch/profiler_range.hpp"
#include "src/link/plan.hpp"
#include "src/support/fail.hpp"

#include <cstdio>
#include <cstring>

namespace kiln::runtime::cpu {
namespace {

/// The most that any GPU gives a block.
constexpr std::size_t max_shared_bytes = std::size_t{227} << 10;

std::optional<launch_shape> shape_of(const kernel& target, const launch_request& request) {
  return resolve_shape(target.description, request,
                       {max_block_threads, target.description.static_shared_bytes, max_shared_bytes,
                        /*prefers_rows=*/true});
}

/// The CPU follows any pointer, so such a program would first fail on a GPU.
void warn_of_host_pointers(kernel& target, const launch_shape& shape, const void* block) {
  for (std::size_t i = 0; i < target.accessed_offsets.size(); ++i)
    if (!target.has_warned_of_pointer &&
        !find_block(pointer_in(block, target.accessed_offsets[i])) &&
        would_be_followed(target.description, i, shape, block) &&
        !target.has_warned_of_pointer.exchange(true))
      std::fputs(concat("kiln: warning: in a launch of '", shown_name(target.description.name),
                        "', ", name_of_pointer(target.description, i),
                        " points to ordinary host memory, which most GPUs cannot reach\n")
                     .c_str(),
                 stderr);
}

void record_launch(graph& into, const kernel& target, const launch_shape& shape,
                   const void* block) {
  const std::size_t bytes = target.description.block_bytes;
  into.holdings.keep_arrays_in(block, bytes);
  into.add([&target, shape, packed = std::string(static_cast<const char*>(block), bytes)] {
    alignas(parameter_block_alignment) char aligned[core::max_parameter_block_bytes];
    packed.copy(aligned, packed.size());
    run_grid(target, shape, aligned);
  });
}

class cpu_backend final : public backend {
public:
  backend_kind kind() const override { return backend_kind::cpu; }
  int device_count() const override { return 1; }
  int current_device() override { return 0; }
  void select_device(int /*device*/) override {}
  void enter_device(int /*device*/) override {}
  void leave_device() noexcept override {}
  const device_properties& properties(int /*device*/) override { return properties_; }
  void synchronize() override { throw_failures(std::nullopt); }

  void launch(kernel& given, const launch_request& request, void* block) override {
    const profiler_range named(given.description);
    const kernel& target = linked(given, kind());
    auto shape = shape_of(target, request);
    if (!shape)
      return;
    if (shape->has_clusters() && target.description.cpu.needs_fibers &&
        cpu::max_resident_blocks(*shape) == 0) [[unlikely]]
      refuse("cannot launch '", target.description.name,
             "': under ThreadSanitizer a cluster has at most ", max_block_threads, " threads");
    if (needs_resident_limit(target.description, request))
      fit_resident(target.description, request, cpu::max_resident_blocks(*shape), *shape);
    if (launch_settings::get().logs) [[unlikely]]
      log_launch(target.description, *shape, "general; on the CPU");
    if (given.owner.manifest.checked && !request.stages_host_memory) [[unlikely]]
      warn_of_host_pointers(given, *shape, block);
    if (graph* const captured = graph::being_captured()) [[unlikely]]
      return record_launch(*captured, target, *shape, block);
    run_grid(target, *shape, block);
  }
  index_t max_resident_blocks(kernel& target, const launch_request& request) override {
    return cpu::max_resident_blocks(*shape_of(linked(target, kind()), request));
  }
  void unload(module& /*code*/) noexcept override {}

  detail::allocation allocate(detail::memory_kind kind, std::size_t bytes, detail::contents initial,
                              const stream_ref* /*on*/) override {
    const detail::allocation fresh = cpu::allocate(kind, bytes, initial);
    if (graph* const captured = graph::being_captured();
        captured && kind == detail::memory_kind::device && initial == detail::contents::zeros) {
      captured->holdings.keep_array_at(fresh.data);
      captured->add([=] { std::memset(fresh.data, 0, bytes); });
    }
    return fresh;
  }
  void deallocate(detail::allocation memory) noexcept override { drop_block(memory); }
  void release_cached_memory() override {}
  void copy(const void* from, void* to, std::size_t bytes, const stream_ref* on) override {
    if (graph* const captured = graph::being_captured()) {
      captured->holdings.keep_array_at(from);
      captured->holdings.keep_array_at(to);
      return captured->add([=] { std::memcpy(to, from, bytes); });
    }
    if (!on)
      synchronize();
    std::memcpy(to, from, bytes);
  }
  void copy_strided(const strided_copy& copy, stream_ref /*on*/) override {
    graph* const captured = graph::being_captured();
    if (!captured)
      return copy.run_on_host();
    captured->holdings.keep_array_at(copy.from);
    captured->holdings.keep_array_at(copy.to);
    captured->add([copy] { copy.run_on_host(); });
  }
  void read_variable(const void* variable, void* value, std::size_t bytes) override {
    std::memcpy(value, variable, bytes);
  }
  void write_variable(void* variable, const void* value, std::size_t bytes) override {
    std::memmove(variable, value, bytes);
  }
  bool is_pageable(const void* data) override {
    return !find_block(reinterpret_cast<std::uintptr_t>(data));
  }
  void check_reachable(const void* data) override {
    if (cuda::is_gpu_only_memory(data))
      refuse("device_view: the pointer is to GPU memory, but kernels run on the CPU back end; set "
             "KILN_DEVICE=cuda");
  }
  void check_device(const void* /*data*/, stream_ref /*on*/, std::string_view /*call*/) override {}
  int device_of(const void* /*data*/) override { return 0; }
  void export_memory(const void* data, detail::memory_name& name) override {
    cpu::export_memory(data, name);
  }
  detail::allocation import_memory(const detail::memory_name& name) override {
    return cpu::import_memory(name);
  }

  CUstream_st* create_stream() override { return nullptr; }
  void destroy(stream_ref /*owned*/) noexcept override {}
  int device_of(stream_ref /*on*/) override { return 0; }
  void synchronize(stream_ref on) override { throw_failures(on.native_handle()); }
  bool is_done(stream_ref on) override {
    synchronize(on);
    return true;
  }
  void wait(stream_ref /*on*/, const event::state& /*marker*/) override {}
  void add_callback(stream_ref /*on*/, std::unique_ptr<host_call> callback) override {
    graph* const captured = graph::being_captured();
    if (!captured)
      return (*callback)();
    callback->join_graph();
    captured->add([kept = std::shared_ptr(std::move(callback))] { (*kept)(); });
  }

  void create(event::state& /*marker*/) override {}
  void destroy(event::state& /*marker*/) noexcept override {}
  void record(event::state& marker, stream_ref /*on*/) override {
    marker.time = std::chrono::steady_clock::now();
    marker.is_captured = graph::being_captured() != nullptr;
  }
  void synchronize(const event::state& marker) override { throw_failures(marker.stream); }
  bool is_done(const event::state& marker) override {
    synchronize(marker);
    return true;
  }
  double elapsed_ms(const event::state& start, const event::state& stop) override {
    return std::chrono::duration<double, std::milli>(stop.time - start.time).count();
  }

  std::unique_ptr<recorder> begin_capture(stream_ref on) override {
    return graph::begin_capture(on);
  }
  bool is_captured(stream_ref /*on*/) override { return graph::being_captured() != nullptr; }
  stream_ref captured_stream() override { return {}; }
  void check_wait(const stream_ref* /*on*/, const char* call) override {
    if (graph::being_captured())
      refuse_wait_in_capture(call);
  }

private:
  const device_properties properties_{.name = "CPU",
                                      .multiprocessors = concurrency(),
                                      .memory_bytes = host_memory_bytes(),
                                      .max_shared_bytes = max_shared_bytes};
};

} // namespace

std::unique_ptr<backend> start() { return std::make_unique<cpu_backend>(); }

} // namespace kiln::runtime::cpu
