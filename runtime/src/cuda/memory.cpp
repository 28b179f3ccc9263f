#include "src/cuda/memory.hpp"

#include <kiln/ipc.hpp>

#include "src/backend/blocks.hpp"
#include "src/backend/callbacks.hpp"
#include "src/backend/process.hpp"
#include "src/support/fail.hpp"

#include <cstring>

namespace kiln::runtime::cuda {
namespace {

using detail::contents;
using detail::memory_kind;

constexpr char allocating[] = "allocate GPU memory";

/// Made before its memory, so that nothing can fail between allocating and owning that.
struct block final : memory_block {
  block(context& where, memory_kind kind, const retired_block& to_free)
      : memory_block({0, to_free.bytes, kind, &where}), remains(to_free) {}
  ~block() override {
    if (start != 0)
      static_cast<context*>(home)->retired.add(remains);
  }

  void own(device_address address, std::size_t offset = 0) {
    remains.front().address = address;
    start = address + offset;
  }

  block_list remains;
};

void zero(const block& fresh, CUstream_st* on) {
  check(driver.cuMemsetD8Async(fresh.start, 0, fresh.bytes, on), allocating);
}

/// A graph gets memory of its own, at once. CUDA's nodes that allocate would need the destructor
/// to know a stream, and would forbid arrays that outlive a launch of the graph.
std::shared_ptr<block> allocate_on_device(context& where, memory_kind kind, std::size_t bytes,
                                          contents initial, const stream_ref* on) {
  const std::shared_ptr<graph_holdings> graph =
      on ? where.captures.admit(*on, "allocate memory") : nullptr;
  const bool is_ordered = on && !graph;
  CUstream_st* const stream = is_ordered ? on->native_handle() : where.own_stream();

  const memory_source source = kind == memory_kind::device && where.gpu.has_pools
                                   ? memory_source::pool
                                   : memory_source::driver;
  auto fresh =
      std::make_shared<block>(where, kind, retired_block{0, bytes, source, stream, &where});
  fresh->own(where.pool.allocate(bytes, source, stream));
  if (graph)
    graph->keep(fresh);
  if (initial == contents::zeros)
    zero(*fresh, on ? on->native_handle() : stream);
  if (!is_ordered)
    check(driver.cuStreamSynchronize(stream), allocating);
  return fresh;
}

std::shared_ptr<block> allocate_for_both(context& where, memory_kind kind, std::size_t bytes,
                                         contents initial) {
  const bool is_managed = kind == memory_kind::managed;
  auto fresh = std::make_shared<block>(
      where, kind,
      retired_block{0, bytes, is_managed ? memory_source::driver : memory_source::page_locked});
  device_address address = 0;
  status code = status::out_of_memory;
  // The driver grants managed memory that the machine lacks, and zeroing it would end the process.
  if (bytes <= host_memory_bytes() && is_managed) {
    code = driver.cuMemAllocManaged(&address, bytes, attach_global);
  } else if (bytes <= host_memory_bytes()) {
    void* data = nullptr;
    const unsigned mapping = kind == memory_kind::mapped ? host_alloc_device_map : 0;
    code = driver.cuMemHostAlloc(&data, bytes, host_alloc_portable | mapping);
    address = address_of(data);
  }
  if (code == status::out_of_memory)
    fail(error_kind::out_of_memory, "out of memory: cannot allocate ", bytes, " bytes of ",
         is_managed ? "managed" : "page-locked", " memory");
  check(code, "allocate memory");
  fresh->own(address);

  if (initial == contents::zeros && is_managed && !where.gpu.shares_managed_memory) {
    zero(*fresh, where.own_stream());
    check(driver.cuStreamSynchronize(where.own_stream()), allocating);
  } else if (initial == contents::zeros) {
    std::memset(pointer_to(address), 0, bytes);
  }
  return fresh;
}

} // namespace

detail::allocation allocate(context& where, memory_kind kind, std::size_t bytes, contents initial,
                            const stream_ref* on) {
  const relaxed_capture relaxed;
  return add_block(is_on_device(kind) ? allocate_on_device(where, kind, bytes, initial, on)
                                      : allocate_for_both(where, kind, bytes, initial));
}

void deallocate(detail::allocation memory) noexcept {
  auto& old = *static_cast<block*>(static_cast<memory_block*>(memory.owner));
  context& home = *static_cast<context*>(old.home);
  const bool is_pooled = old.remains.front().source == memory_source::pool;
  drop_block(memory);
  if ((is_pooled && driver.cuCtxRecordEvent) || callback_scope::is_inside() ||
      !home.push_if_alive())
    return;
  home.retired.free_unpooled_if_due();
  pop_context();
}

void export_memory(const void* data, detail::memory_name& name) {
  constexpr char action[] = "make an IPC handle";
  device_address start = 0;
  unsigned is_shareable = 0;
  pointer_attribute wanted[] = {pointer_attribute::range_start,
                                pointer_attribute::suits_legacy_sharing};
  void* answers[] = {&start, &is_shareable};
  check(driver.cuPointerGetAttributes(std::size(wanted), wanted, answers, address_of(data)),
        action);
  if (!is_shareable)
    refuse_unshareable();
  const relaxed_capture relaxed;
  exported_memory handle = {};
  check(driver.cuIpcGetMemHandle(&handle, start), action);
  static_assert(sizeof handle == sizeof name.allocation);
  std::memcpy(name.allocation, &handle, sizeof handle);
  name.offset = address_of(data) - start;
}

detail::allocation import_memory(context& where, const detail::memory_name& name) {
  const relaxed_capture relaxed;
  exported_memory handle = {};
  std::memcpy(&handle, name.allocation, sizeof handle);
  auto opened = std::make_shared<block>(where, memory_kind::shareable,
                                        retired_block{0, name.bytes, memory_source::other_process});
  device_address start = 0;
  check(driver.cuIpcOpenMemHandle(&start, handle, ipc_enable_peer_access), "open the IPC handle");
  opened->own(start, name.offset);
  return add_block(std::move(opened));
}

} // namespace kiln::runtime::cuda
