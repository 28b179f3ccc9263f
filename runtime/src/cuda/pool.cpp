#include "src/cuda/pool.hpp"

#include "src/cuda/context.hpp"
#include "src/support/fail.hpp"

#include <algorithm>
#include <shared_mutex>

namespace kiln::runtime::cuda {
namespace {

constexpr char allocating[] = "allocate GPU memory";

} // namespace

void memory_pool::create() {
  constexpr char action[] = "create a memory pool";
  // Kiln's own, because the default pool's settings belong to the whole program.
  const pool_properties properties{.device = owner_.gpu.ordinal};
  CUmemPoolHandle_st* made = nullptr;
  check(driver.cuMemPoolCreate(&made, &properties), action);
  std::uint64_t keep_all = UINT64_MAX;
  check(driver.cuMemPoolSetAttribute(made, pool_attribute::release_threshold, &keep_all), action);
  // Or the driver could make a stream wait for another, to reuse what is freed there.
  int never = 0;
  check(driver.cuMemPoolSetAttribute(made, pool_attribute::may_add_dependencies, &never), action);
  handle_ = made;
}

device_address memory_pool::allocate(std::size_t bytes, memory_source source, CUstream_st* on) {
  const bool is_pooled = source == memory_source::pool;
  if (is_pooled) {
    if (!handle_) {
      const std::scoped_lock lock(mutex_);
      if (!handle_)
        create();
    }
    if (const device_address reused = owner_.retired.recycle(on, bytes))
      return reused;
  }
  device_address address = 0;
  const auto try_allocate = [&] {
    return is_pooled ? driver.cuMemAllocFromPoolAsync(&address, bytes, handle_, on)
                     : driver.cuMemAlloc(&address, bytes);
  };
  // The driver can take long to find out that a hopeless request fails.
  status code = status::out_of_memory;
  bool is_capturing = false;
  if (bytes <= owner_.gpu.properties.memory_bytes) {
    code = try_allocate();
    is_capturing = code == status::out_of_memory &&
                   (recorder::of_this_thread() || owner_.captures.has_foreign_capture());
    if (code == status::out_of_memory && !is_capturing) {
      trim();
      code = try_allocate();
      if (code == status::out_of_memory)
        trim();
    }
  }
  if (code == status::out_of_memory) {
    std::size_t available = 0;
    std::size_t total = 0;
    check(driver.cuMemGetInfo(&available, &total), allocating);
    fail(error_kind::out_of_memory, "out of memory: cannot allocate ", bytes, " bytes on ",
         owner_.gpu.name, ", which has ", available, " of ", total, " free",
         is_capturing ? "; destroyed arrays cannot be freed while a graph is being captured" : "");
  }
  check(code, allocating);
  return address;
}

void memory_pool::trim() {
  constexpr char action[] = "release cached GPU memory";
  {
    const std::shared_lock no_capture(owner_.captures);
    owner_.retired.free_all();
  }
  if (!handle_)
    return;
  const relaxed_capture relaxed;
  // The pool gives up only what the host has seen to be free.
  check(driver.cuStreamSynchronize(owner_.own_stream()), action);
  check(driver.cuMemPoolTrimTo(handle_, 0), action);
}

void memory_pool::grant_access(int device) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::count(granted_, device) != 0)
    return;
  const relaxed_capture relaxed;
  const access_grant grant{.location = {.device = device}};
  check(driver.cuMemPoolSetAccess(handle_, &grant, 1), "give a GPU access to another's memory");
  granted_.push_back(device);
}

void memory_pool::destroy() noexcept {
  if (CUmemPoolHandle_st* const old = handle_.exchange(nullptr))
    driver.cuMemPoolDestroy(old);
}

} // namespace kiln::runtime::cuda
