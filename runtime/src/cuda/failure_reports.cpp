// The memory is Kiln's own, and only lent to the driver, so that a wait can still read it when a
// context has been destroyed.
#include "src/cuda/failure_reports.hpp"

#include "src/backend/failure_slots.hpp"
#include "src/cuda/driver.hpp"

#include <map>
#include <memory>
#include <span>

namespace kiln::runtime::cuda {
namespace {

using detail::failure_report;

constexpr char action[] = "map the memory in which kernels report failures";

/// Whole pages of any size, since a page is registered only once.
struct alignas(64 * 1024) batch {
  failure_report reports[32];
};

[[gnu::cold]] const failure_slot& add_slot(const slot_purpose& purpose, CUstream_st* stream) {
  static constinit std::mutex mutex;
  static auto& spare_by_context = *new std::map<const void*, std::span<failure_report>>;
  const std::scoped_lock lock(mutex);
  const relaxed_capture relaxed;

  std::span<failure_report>& spare = spare_by_context[purpose.context];
  if (spare.empty()) {
    auto fresh = std::make_unique<batch>();
    check(driver.cuMemHostRegister(fresh.get(), sizeof(batch), host_register_device_map), action);
    spare = fresh.release()->reports;
  }
  failure_report& report = spare.front();
  device_address address = 0;
  check(driver.cuMemHostGetDevicePointer(&address, &report, 0), action);
  spare = spare.subspan(1);
  report.must_trap = purpose.must_trap;
  return add_failure_slot(report, pointer_to(address), purpose, stream);
}

} // namespace

void* failure_report_for(const context& where, stream_ref on, bool is_captured, bool must_trap) {
  CUstream_st* const stream = on.native_handle();
  using enum slot_purpose::use;
  slot_purpose purpose{&where, is_captured ? graph : one_stream, must_trap};
  const failure_slot* const known = find_failure_slot(purpose, stream);
  return (known ? *known : add_slot(purpose, stream)).device_address;
}

} // namespace kiln::runtime::cuda
