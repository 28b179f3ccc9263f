#include "src/cuda/retired.hpp"

#include "src/cuda/context.hpp"
#include "src/support/fail.hpp"

#include <algorithm>
#include <shared_mutex>
#include <utility>

namespace kiln::runtime::cuda {
namespace {

constexpr char freeing[] = "free GPU memory";

/// What gathers before a fence. Each is a chance to meet a capture that Kiln cannot know of.
constexpr std::size_t fence_weight = std::size_t{64} << 20;
/// So that small arrays are bounded in number too.
constexpr std::size_t least_weight = fence_weight / 1024;
/// What is allocated between two questions about a fence.
constexpr std::size_t poll_weight = 16 * least_weight;

std::size_t weight_of(const retired_block& block) {
  // Its own process may be waiting to free it.
  return block.source == memory_source::other_process ? fence_weight
                                                      : std::max(block.bytes, least_weight);
}

} // namespace

block_list::block_list(const retired_block& only) : blocks_{only}, weight_(weight_of(only)) {}

void block_list::take_all(block_list& other) noexcept {
  blocks_.splice(blocks_.end(), other.blocks_);
  weight_ += std::exchange(other.weight_, 0);
}

retired_block block_list::pop() {
  const retired_block first = blocks_.front();
  blocks_.pop_front();
  weight_ -= weight_of(first);
  return first;
}

device_address block_list::take_match(std::size_t bytes, const context& made_in) {
  // A loop asks for its sizes in about the order in which it gave them back.
  constexpr int searched = 8;
  auto each = blocks_.begin();
  for (int count = 0; count < searched && each != blocks_.end(); ++count, ++each)
    if (each->bytes == bytes && each->made_in == &made_in) {
      blocks_.splice(blocks_.begin(), blocks_, each);
      return pop().address;
    }
  return 0;
}

bool block_list::has_one_made_on(const CUstream_st* stream) const {
  return std::ranges::find(blocks_, stream, &retired_block::made_on) != blocks_.end();
}

void retired_memory::add(block_list& one) noexcept {
  const bool is_pooled = one.front().source == memory_source::pool;
  const std::scoped_lock lock(incoming_mutex_);
  if (!heir_)
    (is_pooled && driver.cuCtxRecordEvent ? pooled_ : unpooled_).take_all(one);
  else if (is_pooled)
    heir_->add(one);
}

void retired_memory::pass_to(retired_memory& heir) noexcept {
  const std::scoped_lock lock(mutex_, incoming_mutex_, heir.incoming_mutex_);
  for (fenced_blocks& each : fenced_) {
    heir.pooled_.take_all(each.blocks);
    for (auto& gone_with_context : each.fences)
      std::ignore = gone_with_context.release();
  }
  fenced_.clear();
  heir.pooled_.take_all(unused_);
  heir.pooled_.take_all(pooled_);
  unpooled_ = {};
  if (is_used_elsewhere_)
    heir.note_use_elsewhere();
  heir_ = &heir;
}

std::size_t retired_memory::budget() const { return owner_.gpu.properties.memory_bytes / 16; }

/// A thread that captures is the one that knows when it does not, so others leave the fences to it
/// for as long as they can.
bool retired_memory::is_due(std::size_t weight) const {
  return weight >= fence_weight &&
         (weight >= owner_.gpu.properties.memory_bytes / 2 ||
          !owner_.captures.may_have_unknown_capture()) &&
         !owner_.captures.has_foreign_capture();
}

std::vector<context*> retired_memory::other_users(bool of_host_memory) const {
  std::vector<context*> found = owner_.table.others_than(owner_);
  if (!of_host_memory && !is_used_elsewhere_)
    std::erase_if(found, [&](const context* each) { return &each->gpu != &owner_.gpu; });
  return found;
}

void retired_memory::take(block_list& from, block_list& into) {
  const std::scoped_lock lock(incoming_mutex_);
  into.take_all(from);
}

std::size_t retired_memory::incoming_weight(const block_list& incoming) const {
  const std::scoped_lock lock(incoming_mutex_);
  return incoming.weight();
}

void retired_memory::fence() {
  std::list<fenced_blocks> added(1);
  auto& [fences, blocks] = added.front();
  const auto add_fence = [&](context& user) {
    const std::shared_lock no_capture(user.captures, std::try_to_lock);
    if (!no_capture || driver.cuCtxPushCurrent(user.handle) != status::success)
      return false;
    CUevent_st* event = nullptr;
    status code = driver.cuEventCreate(&event, event_disable_timing);
    pop_context();
    if (code == status::success) {
      fences.emplace_back(event, driver.cuEventDestroy);
      code = driver.cuCtxRecordEvent(user.handle, event);
    }
    return code == status::success;
  };
  // Taken first: what retires later may be in use by work that the fences miss.
  take(pooled_, blocks);
  if (add_fence(owner_) &&
      std::ranges::all_of(other_users(false), [&](context* each) { return add_fence(*each); }))
    fenced_.splice(fenced_.end(), added);
  else
    take(blocks, pooled_);
}

void retired_memory::poll() {
  unpolled_weight_ = 0;
  const auto is_reached = [](const auto& event) {
    return driver.cuEventQuery(event.get()) == status::success;
  };
  while (!fenced_.empty() && std::ranges::all_of(fenced_.front().fences, is_reached)) {
    unused_.take_all(fenced_.front().blocks);
    fenced_.pop_front();
  }
}

void retired_memory::fence_if_due() {
  if (!is_due(incoming_weight(pooled_)))
    return;
  const relaxed_capture relaxed;
  const std::scoped_lock lock(mutex_);
  // Another thread may have been quicker.
  if (incoming_weight(pooled_) >= fence_weight)
    fence();
}

bool retired_memory::is_short_of_memory(const CUstream_st* on, std::size_t bytes) {
  std::size_t held = 0;
  for (const fenced_blocks& each : fenced_)
    held += each.blocks.weight();
  return held > budget() &&
         (bytes > budget() || std::ranges::any_of(fenced_, [&](const fenced_blocks& each) {
            return each.blocks.has_one_made_on(on);
          }));
}

device_address retired_memory::recycle(CUstream_st* on, std::size_t bytes) {
  fence_if_due();
  const std::size_t weight = std::max(bytes, least_weight);
  const std::scoped_lock lock(mutex_);
  if (!fenced_.empty() && (unpolled_weight_ += weight) >= poll_weight) {
    poll();
    if (is_short_of_memory(on, bytes)) {
      for (; !fenced_.empty(); fenced_.pop_front()) {
        for (const auto& event : fenced_.front().fences)
          check(driver.cuStreamWaitEvent(on, event.get(), 0), freeing);
        free(fenced_.front().blocks, on);
      }
    }
  }
  // Another context's pool lacks the access that this one grants to peers.
  if (const device_address reused = unused_.take_match(bytes, owner_))
    return reused;
  // Faster than they come, but not all at once, which would make one allocation slow.
  if (!unused_.empty())
    free(unused_, owner_.own_stream(), 2 * weight);
  return 0;
}

void retired_memory::free(block_list& blocks, CUstream_st* on, std::size_t enough) {
  for (const std::size_t before = blocks.weight();
       !blocks.empty() && before - blocks.weight() < enough;) {
    const retired_block old = blocks.pop();
    switch (old.source) {
    case memory_source::pool:
      check(driver.cuMemFreeAsync(old.address, on), freeing);
      break;
    case memory_source::driver:
      check(driver.cuMemFree(old.address), freeing);
      break;
    case memory_source::page_locked:
      check(driver.cuMemFreeHost(pointer_to(old.address)), freeing);
      break;
    case memory_source::other_process:
      check(driver.cuIpcCloseMemHandle(old.address), freeing);
      break;
    }
  }
}

void retired_memory::wait_and_free(others policy) {
  constexpr char action[] = "finish the GPU's work";
  const relaxed_capture relaxed;
  block_list pooled;
  block_list unpooled;
  take(pooled_, pooled);
  take(unpooled_, unpooled);
  try {
    if (policy == others::awaited) {
      for (context* const each : other_users(!unpooled.empty())) {
        const context_scope there(owner_.table, each->handle);
        const std::shared_lock no_capture(each->captures);
        check(driver.cuCtxSynchronize(), action);
      }
    } else {
      if (!pooled.empty() && !other_users(false).empty())
        take(pooled, pooled_);
      if (!unpooled.empty() && !other_users(true).empty())
        take(unpooled, unpooled_);
    }
    check(driver.cuCtxSynchronize(), action);
  } catch (...) {
    take(pooled, pooled_);
    take(unpooled, unpooled_);
    throw;
  }
  {
    const std::scoped_lock lock(mutex_);
    poll();
    pooled.take_all(unused_);
  }
  pooled.take_all(unpooled);
  if (!pooled.empty())
    free(pooled, owner_.own_stream());
}

void retired_memory::synchronize() { wait_and_free(others::spared); }
void retired_memory::free_all() { wait_and_free(others::awaited); }

void retired_memory::free_unpooled_if_due() noexcept {
  try {
    if (!is_due(incoming_weight(unpooled_)))
      return;
    if (const std::shared_lock no_capture(owner_.captures, std::try_to_lock); no_capture)
      free_all();
  } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the next wait reports it
  }
}

} // namespace kiln::runtime::cuda
