// The devices and their primary contexts.
#include "emulator/driver/context.hpp"

#include "emulator/driver/capture.hpp"
#include "emulator/machine/memory.hpp"

#include <algorithm>
#include <cstdio>

namespace kiln::emulator {
namespace {

/// Not a vector: a thread's is destroyed before the static objects that still use the driver.
struct context_stack {
  CUctx_st* entries[32];
  std::size_t size;
};
constinit thread_local context_stack contexts = {};

int device_count() {
  static const int count = std::min(setting("KILN_EMULATOR_DEVICES", 1), max_devices);
  return count;
}

bool exists(int device) { return device >= 0 && device < device_count(); }

CUctx_st& primary_context(int device) {
  static auto* const primary = new CUctx_st[max_devices]{{0}, {1}, {2}, {3}};
  return primary[device];
}

template <class T>
status answer_for(int device, T* result, std::type_identity_t<T> value) {
  *result = value;
  return exists(device) ? status::success : code::invalid_device;
}

int value_of(device_attribute which) {
  switch (which) {
  case device_attribute::multiprocessors:
    return multiprocessors;
  case device_attribute::capability_major:
    return compute_capability() / 10;
  case device_attribute::capability_minor:
    return compute_capability() % 10;
  case device_attribute::pageable_memory_access:
  case device_attribute::concurrent_managed_access:
    return 0;
  case device_attribute::max_shared_bytes_opt_in:
    return max_shared_bytes();
  case device_attribute::memory_pools:
    return 1;
  }
  stop(concat("unknown device attribute ", static_cast<unsigned>(which)));
}

} // namespace

CUctx_st* current_context() {
  return contexts.size ? contexts.entries[contexts.size - 1] : nullptr;
}

status state_of(const CUctx_st* context) {
  return !context      ? code::invalid_context
         : context->id ? context->failure
                       : code::context_destroyed;
}

bool are_peers(int device, int other) {
  return device != other && setting("KILN_EMULATOR_PEERS", 0);
}

extern "C" {

status cuDeviceGetCount(int* count) { return answer_for(0, count, device_count()); }

status cuDeviceGetName(char* name, int bytes, int device) {
  std::snprintf(name, bytes, "Kiln emulator");
  return exists(device) ? status::success : code::invalid_device;
}

status cuDeviceGetAttribute(int* value, device_attribute which, int device) {
  return answer_for(device, value, value_of(which));
}

status cuDeviceTotalMem(std::size_t* bytes, int device) {
  return answer_for(device, bytes, device_memory_bytes);
}

status cuDeviceCanAccessPeer(int* can, int device, int other) {
  return answer_for(exists(other) ? device : other, can, are_peers(device, other));
}

status cuDevicePrimaryCtxRetain(CUctx_st** context, int device) {
  static constinit unsigned long long last_id = 0;
  if (!exists(device))
    return code::invalid_device;
  const auto lock = lock_driver();
  *context = &primary_context(device);
  if (!(*context)->id)
    (*context)->id = ++last_id;
  return status::success;
}

/// The handle stays. Pools and their memory belong to no context, so they do too.
status cuDevicePrimaryCtxReset(int device) {
  auto lock = lock_driver();
  CUctx_st& context = primary_context(device);
  queue().wait(queue().fence(&context), lock);
  context.id = 0;
  context.failure = status::success;
  context.reached_by = 1U << device;
  for (CUstream_st& each : context.streams)
    each.is_destroyed = true;
  context.dead_streams.splice(context.dead_streams.end(), context.streams);
  memory().free_all_of(&context);
  return status::success;
}

void kiln_emulator_lose(int device) {
  const auto lock = lock_driver();
  primary_context(device).failure = code::uncorrectable;
}

status cuCtxEnablePeerAccess(CUctx_st* peer, unsigned) {
  const auto lock = lock_driver();
  if (!are_peers(current_context()->device, peer->device))
    return code::no_peer_access;
  peer->reached_by |= 1U << current_context()->device;
  return status::success;
}

status cuCtxGetCurrent(CUctx_st** context) {
  *context = current_context();
  return status::success;
}

status cuCtxSetCurrent(CUctx_st* context) {
  contexts.size -= contexts.size != 0;
  return context ? cuCtxPushCurrent(context) : status::success;
}

status cuCtxPushCurrent(CUctx_st* context) {
  if (!context || contexts.size == std::size(contexts.entries))
    return code::invalid_context;
  contexts.entries[contexts.size++] = context;
  return status::success;
}

status cuCtxPopCurrent(CUctx_st** context) {
  *context = current_context();
  return *context ? cuCtxSetCurrent(nullptr) : code::invalid_context;
}

status cuCtxGetId(CUctx_st* context, unsigned long long* id) {
  if (!context)
    return code::invalid_context;
  *id = context->id;
  return *id ? status::success : code::context_destroyed;
}

status cuCtxGetDevice(int* device) {
  if (!current_context())
    return code::invalid_context;
  *device = current_context()->device;
  return status::success;
}

status cuCtxGetLimit(std::size_t* value, context_limit which) {
  const auto lock = lock_driver();
  if (!current_context())
    return code::invalid_context;
  *value = current_context()->stack_bytes;
  return which == context_limit::stack_bytes ? status::success : code::invalid_value;
}

status cuCtxSetLimit(context_limit which, std::size_t value) {
  const auto lock = lock_driver();
  if (!current_context())
    return code::invalid_context;
  if (which != context_limit::stack_bytes || value > max_stack_bytes)
    return code::invalid_value;
  current_context()->stack_bytes = value;
  return status::success;
}

status cuCtxSynchronize() {
  auto lock = lock_driver();
  CUctx_st* const context = current_context();
  if (!context)
    return code::invalid_context;
  if (const status refusal = spoil_captures_in(*context); refusal != status::success)
    return refusal;
  queue().wait(queue().fence(context), lock);
  return state_of(context);
}
}

} // namespace kiln::emulator
