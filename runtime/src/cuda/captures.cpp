#include "src/cuda/captures.hpp"

#include "src/backend/callbacks.hpp"
#include "src/support/fail.hpp"

#include <algorithm>
#include <utility>

namespace kiln::runtime::cuda {
namespace {

constexpr char capturing[] = "capture a graph";

/// A capture may itself be waiting for the thread that waits for it.
constexpr std::chrono::seconds patience{2};
/// How long after one foreign capture another is likely.
constexpr std::chrono::seconds wariness{10};

CUstream_st* add_witness(stream_ref captured) {
  CUevent_st* point = nullptr;
  check(driver.cuEventCreate(&point, event_disable_timing), capturing);
  const std::unique_ptr<CUevent_st, status (*)(CUevent_st*)> owner(point, driver.cuEventDestroy);
  CUstream_st* witness = nullptr;
  check(driver.cuStreamCreate(&witness, stream_non_blocking), capturing);
  // A fork, and at once a join, which add nothing to the graph.
  for (const auto& [leader, follower] : {std::pair(captured.native_handle(), witness),
                                         std::pair(witness, captured.native_handle())}) {
    check(driver.cuEventRecord(point, leader), capturing);
    check(driver.cuStreamWaitEvent(follower, point, 0), capturing);
  }
  return witness;
}

} // namespace

void hand_to_driver(std::shared_ptr<graph_holdings> holdings, CUgraph_st* graph) {
  using share = std::shared_ptr<graph_holdings>;
  const auto destroy = [](void* data) {
    const callback_scope inside;
    delete static_cast<share*>(data);
  };
  auto graphs_share = std::make_unique<share>(std::move(holdings));
  CUuserObject_st* object = nullptr;
  check(driver.cuUserObjectCreate(&object, graphs_share.get(), destroy, 1, destructor_not_awaited),
        capturing);
  std::ignore = graphs_share.release();
  const status code = driver.cuGraphRetainUserObject(graph, object, 1, 0);
  driver.cuUserObjectRelease(object, 1);
  check(code, capturing);
}

std::shared_ptr<graph_holdings> capture_table::admit_in_capture(stream_ref on, status code,
                                                                capture_status state,
                                                                const char* action) {
  if (code == status::implicit_capture)
    refuse("cannot ", action,
           " on the default stream while another stream is being captured; name a stream");
  check(code, action);
  if (state == capture_status::none)
    refuse("cannot ", action,
           " inside kiln::capture on a stream that is not being captured; use the captured one");
  return note(on, /*is_foreign=*/true);
}

std::shared_ptr<graph_holdings> capture_table::note(stream_ref on, bool is_foreign) {
  auto state = capture_status::none;
  std::uint64_t id = 0;
  CUgraph_st* graph = nullptr;
  check(driver.cuStreamGetCaptureInfo(on.native_handle(), &state, &id, &graph, nullptr, nullptr),
        capturing);
  if (state == capture_status::invalidated)
    fail(error_kind::device, "cannot ", capturing, ": an earlier call has spoilt the capture");
  if (state != capture_status::active)
    return nullptr;

  const std::scoped_lock lock(mutex_);
  if (const auto known = std::ranges::find(captures_, id, &capture::id); known != captures_.end())
    return known->holdings.lock();
  is_foreign_capture_on(); // forgets those that have ended
  const relaxed_capture relaxed;
  auto holdings = std::make_shared<graph_holdings>();
  if (is_foreign)
    hand_to_driver(holdings, graph);
  captures_.push_back(
      {id, on, std::this_thread::get_id(), is_foreign ? add_witness(on) : nullptr, holdings});
  count_ = captures_.size();
  if (is_foreign) {
    has_captured_ = true;
    expects_captures_until_ = std::chrono::steady_clock::now() + wariness;
  }
  return holdings;
}

bool capture_table::is_foreign_capture_on() {
  std::erase_if(captures_, [](const capture& each) {
    auto state = capture_status::none;
    if (!each.witness || (driver.cuStreamIsCapturing(each.witness, &state) == status::success &&
                          state != capture_status::none))
      return false;
    driver.cuStreamDestroy(each.witness);
    return true;
  });
  count_ = captures_.size();
  return std::ranges::any_of(captures_, [](const capture& each) { return each.witness; });
}

std::shared_ptr<graph_holdings> capture_table::begin(stream_ref on) {
  {
    std::unique_lock lock(mutex_);
    ++own_captures_;
    changed_.wait(lock, [&] { return holders_ == 0; });
  }
  // In this mode the capture forbids no thread anything that does not touch it.
  if (const status code = driver.cuStreamBeginCapture(on.native_handle(), capture_mode::relaxed);
      code != status::success) {
    leave();
    fail_call(code, capturing);
  }
  try {
    return note(on, /*is_foreign=*/false);
  } catch (...) {
    if (CUgraph_st* graph = nullptr; end(on, graph) == status::success)
      driver.cuGraphDestroy(graph);
    throw;
  }
}

status capture_table::end(stream_ref on, CUgraph_st*& graph) noexcept {
  const status code = driver.cuStreamEndCapture(on.native_handle(), &graph);
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(captures_,
                  [&](const capture& each) { return !each.witness && each.stream == on; });
    count_ = captures_.size();
  }
  leave();
  return code;
}

/// The waiters go first, or a thread that captures again and again would starve them.
void capture_table::leave() {
  const std::scoped_lock lock(mutex_);
  if (--own_captures_ > 0)
    return;
  holders_ += std::exchange(waiters_, 0);
  ++round_;
  changed_.notify_all();
}

stream_ref capture_table::stream_of_this_thread() {
  if (count_ == 0)
    return {};
  const std::scoped_lock lock(mutex_);
  is_foreign_capture_on();
  const auto own = std::ranges::find(captures_, std::this_thread::get_id(), &capture::thread);
  return own == captures_.end() ? stream_ref() : own->stream;
}

bool capture_table::has_foreign_capture() {
  const std::scoped_lock lock(mutex_);
  // The default stream tells of any capture of a blocking stream.
  auto state = capture_status::none;
  return is_foreign_capture_on() ||
         (own_captures_ == 0 &&
          driver.cuStreamIsCapturing(nullptr, &state) == status::implicit_capture);
}

bool capture_table::may_have_unknown_capture() const {
  return !has_captured_ && std::chrono::steady_clock::now() < expects_captures_until_.load();
}

void capture_table::lock_shared() {
  std::unique_lock lock(mutex_);
  if (own_captures_ == 0) {
    ++holders_;
  } else {
    ++waiters_;
    if (!changed_.wait_for(lock, patience, [&, start = round_] { return round_ != start; })) {
      --waiters_;
      refuse("cannot wait for the whole device while another thread is capturing a graph; wait "
             "for a stream instead");
    }
  }
  if (is_foreign_capture_on()) {
    lock.unlock();
    unlock_shared();
    refuse("cannot wait for the whole device while a graph is being captured");
  }
}

bool capture_table::try_lock_shared() {
  const std::scoped_lock lock(mutex_);
  if (own_captures_ > 0 || is_foreign_capture_on())
    return false;
  ++holders_;
  return true;
}

void capture_table::unlock_shared() {
  const std::scoped_lock lock(mutex_);
  if (--holders_ == 0)
    changed_.notify_all();
}

} // namespace kiln::runtime::cuda
