#include "src/backend/graphs.hpp"

#include "src/backend/blocks.hpp"
#include "src/support/fail.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace kiln::runtime {
namespace {

constinit std::mutex guard;

std::vector<recorder*>& recorders() {
  static auto* const all = new std::vector<recorder*>;
  return *all;
}

} // namespace

void graph_holdings::keep(std::shared_ptr<void> object) {
  const std::scoped_lock lock(mutex_);
  kept_.insert(std::move(object));
}

void graph_holdings::keep_for_launches(std::shared_ptr<void> object) {
  keep(std::move(object));
  must_outlast_launches_ = true;
}

void graph_holdings::keep_array_at(const void* data) {
  if (std::shared_ptr<memory_block> found = share_block(reinterpret_cast<std::uintptr_t>(data)))
    keep(std::move(found));
}

void graph_holdings::keep_arrays_in(const void* block, std::size_t bytes) {
  const void* word = nullptr;
  for (std::size_t at = 0; at + sizeof word <= bytes; at += sizeof word) {
    std::memcpy(static_cast<void*>(&word), static_cast<const char*>(block) + at, sizeof word);
    keep_array_at(word);
  }
}

void refuse_wait_in_capture(const char* call) {
  refuse(call, " waits for the device, so it cannot be called while a graph is being captured");
}

} // namespace kiln::runtime

namespace kiln::detail {

recorder::recorder(stream_ref on) : stream(on) {
  if (of_this_thread())
    runtime::refuse("kiln::capture cannot be called inside another");
  const std::scoped_lock lock(runtime::guard);
  runtime::recorders().push_back(this);
  ++count_;
}

recorder::~recorder() {
  const std::scoped_lock lock(runtime::guard);
  std::erase(runtime::recorders(), this);
  --count_;
}

recorder* recorder::find() {
  const std::scoped_lock lock(runtime::guard);
  const auto& all = runtime::recorders();
  const auto found = std::ranges::find(all, std::this_thread::get_id(), &recorder::thread_);
  return found == all.end() ? nullptr : *found;
}

} // namespace kiln::detail
