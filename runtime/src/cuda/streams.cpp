#include "src/cuda/streams.hpp"

#include "src/backend/callbacks.hpp"
#include "src/backend/failure_slots.hpp"
#include "src/support/fail.hpp"

namespace kiln::runtime::cuda {
namespace {

bool is_finished(status code, const char* action) {
  if (code != status::not_ready)
    check(code, action);
  return code == status::success;
}

bool is_alive(const event::state& marker) {
  return static_cast<const context*>(marker.home)->is_alive();
}

CUevent_st* usable_handle(const event::state& marker) {
  if (!is_alive(marker))
    fail(error_kind::device,
         "cannot use this event: its GPU has been reset or lost since it was made or recorded");
  return marker.handle;
}

} // namespace

CUstream_st* stream_table::create() {
  const context& where = contexts_.current();
  CUstream_st* handle = nullptr;
  check(driver.cuStreamCreate(&handle, 0), "create a stream");
  const std::scoped_lock lock(mutex_);
  homes_.emplace(handle, &where);
  return handle;
}

void stream_table::destroy(stream_ref owned) noexcept {
  std::unique_lock lock(mutex_);
  // The oldest, so that a handle that has been given twice is destroyed by its last owner.
  const auto [oldest, end] = homes_.equal_range(owned.native_handle());
  if (oldest == end)
    return;
  const auto entry = homes_.extract(oldest);
  lock.unlock();
  if (entry.mapped()->is_alive())
    driver.cuStreamDestroy(owned.native_handle());
}

bool stream_table::ask(status (*question)(CUstream_st*), stream_ref on) {
  return wait_and_report(on.native_handle(), [&] {
    const context_scope where(contexts_, on);
    const relaxed_capture relaxed;
    if (!is_finished(question(on.native_handle()), "finish a stream's work"))
      return false;
    release_failure_slots(&*where, on.native_handle());
    if (capture_table::has_this_thread_captured())
      where->retired.fence_if_due();
    return true;
  });
}

void stream_table::wait(stream_ref on, const event::state& marker) {
  constexpr char action[] = "make a stream wait for an event";
  const context_scope where(contexts_, on);
  // This is how a stream joins a capture, which the default stream cannot.
  if ((!marker.is_captured || !on.native_handle()) && where->captures.admit(on, action) &&
      marker.recorded && recorder::of_this_thread())
    refuse("a stream that is being captured cannot wait for an event from outside the capture; "
           "let the stream that launches the graph wait for it");
  check(driver.cuStreamWaitEvent(on.native_handle(), usable_handle(marker), 0), action);
}

void stream_table::add_callback(stream_ref on, std::unique_ptr<host_call> callback) {
  constexpr char action[] = "add a callback";
  const context_scope where(contexts_, on);
  host_call* const call = callback.get();
  if (const std::shared_ptr<graph_holdings> graph = where->captures.admit(on, action)) {
    call->join_graph();
    graph->keep_for_launches(std::move(callback));
    const auto run = [](void* data) { (*static_cast<host_call*>(data))(); };
    return check(driver.cuLaunchHostFunc(on.native_handle(), run, call), action);
  }
  const auto run_once = [](void* data) {
    const callback_scope inside;
    (*std::unique_ptr<host_call>(static_cast<host_call*>(data)))();
  };
  check(driver.cuLaunchHostFunc(on.native_handle(), run_once, call), action);
  std::ignore = callback.release();
}

void stream_table::create(event::state& marker) {
  marker.home = &contexts_.current();
  const relaxed_capture relaxed;
  check(driver.cuEventCreate(&marker.handle, 0), "create an event");
}

void stream_table::destroy(event::state& marker) noexcept {
  const relaxed_capture relaxed;
  if (is_alive(marker))
    driver.cuEventDestroy(marker.handle);
}

void stream_table::record(event::state& marker, stream_ref on) {
  constexpr char action[] = "record an event";
  const context_scope where(contexts_, on);
  const bool is_captured = where->captures.admit(on, action) != nullptr;
  // CUDA records an event only in the context that made it.
  if (marker.home != &*where) {
    event::state moved;
    create(moved);
    destroy(marker);
    marker = moved;
  }
  check(driver.cuEventRecord(marker.handle, on.native_handle()), action);
  marker.is_captured = is_captured;
}

bool stream_table::ask(status (*question)(CUevent_st*), const event::state& marker) {
  return wait_and_report(marker.stream, [&] {
    const relaxed_capture relaxed;
    return is_finished(question(usable_handle(marker)), "reach an event");
  });
}

} // namespace kiln::runtime::cuda
