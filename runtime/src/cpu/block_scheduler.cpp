#include "src/cpu/block_scheduler.hpp"

#include "src/launch/shape.hpp"
#include "src/support/fail.hpp"

#include <algorithm>
#include <cstring>
#include <map>

namespace kiln::runtime::cpu {
namespace {

constinit thread_local block_scheduler* current_scheduler = nullptr;
constinit thread_local const detail::thread_context* current_context = nullptr;

/// Within a file, by line.
int compare_sites(const char* one, const char* other) {
  return one == other ? 0 : strverscmp(one, other);
}

} // namespace

block_scheduler& block_scheduler::current() { return *current_scheduler; }

fiber_pool& block_scheduler::pool() {
  // ThreadSanitizer sees this ordering, and would not see that of a static's initialisation.
  static constinit std::once_flag once;
  static constinit fiber_pool* only = nullptr;
  std::call_once(once, [] { only = new fiber_pool(fiber_body); });
  return *only;
}

void block_scheduler::acquire(const detail::thread_context& model) {
  const std::uint32_t* const extent = model.registers + detail::block_dim_x;
  threads_.resize(std::size_t{extent[0]} * extent[1] * extent[2]);
  warps_.resize((threads_.size() + warp::size - 1) / warp::size);
  pool().take(threads_.size(), fibers_);
  for (std::uint32_t i = 0; i < threads_.size(); ++i) {
    threads_[i] = {model, fibers_[i], i};
    std::uint32_t* const index = threads_[i].context.registers + detail::thread_idx_x;
    index[0] = i % extent[0];
    index[1] = i / extent[0] % extent[1];
    index[2] = i / extent[0] / extent[1];
  }
}

void block_scheduler::release() noexcept {
  if (live_ != 0) {
    for (const block_thread& thread : threads_)
      if (!thread.ended)
        thread.stack->restart();
    ready_ = yielded_ = converging_ = barrier_ = grid_barrier_ = cluster_barrier_ = {};
    at_different_barriers_ = false;
    ayes_ = cluster_arrivals_ = live_ = 0;
  }
  if (!fibers_.empty())
    pool().give_back(fibers_);
}

void block_scheduler::start(detail::cpu_entry entry, const void* parameters,
                            const detail::thread_context& block) {
  entry_ = entry;
  parameters_ = parameters;
  any_ran_to_end_ = false;
  live_ = static_cast<std::uint32_t>(threads_.size());
  for (std::uint32_t i = 0; i < warps_.size(); ++i)
    warps_[i].start(std::min(warp::size, live_ - i * warp::size));
  for (block_thread& thread : threads_) {
    std::copy_n(block.registers + detail::block_idx_x, 3,
                thread.context.registers + detail::block_idx_x);
    thread.ended = thread.reached_end = false;
    thread.cluster_arrival = 0;
    ready_.push(thread);
  }
}

block_state block_scheduler::resume() {
  fiber home;
  home_ = &home;
  context_slot_ = &current_context;
  block_scheduler* const outer = std::exchange(current_scheduler, this);
  const detail::thread_context* const outer_context = current_context;
  ready_.append(yielded_);
  do {
    answer_activemask();
    switch_from(home);
  } while (converging_.size() != 0);
  current_context = outer_context;
  current_scheduler = outer;
  home_ = nullptr;

  if (live_ == 0)
    return block_state::ended;
  if (yielded_.size() != 0)
    return block_state::yielded;
  // On a GPU it is the block's first thread that meets the other blocks.
  return holds_whole_block(grid_barrier_) && !threads_.front().ended ? block_state::at_grid_barrier
                                                                     : block_state::stuck;
}

std::string block_scheduler::describe() const {
  std::map<std::string, std::uint32_t> counts;
  for (const block_thread& thread : threads_)
    if (!thread.ended)
      ++counts[concat(thread.waiting_at.what, " (", thread.waiting_at.site, ")")];

  const std::uint32_t* const index = threads_.front().context.registers + detail::block_idx_x;
  std::string text = concat("in block ", dims(index[0], index[1], index[2]));
  for (const auto& [place, count] : counts)
    text += concat(", ", count, count == 1 ? " thread waits at " : " threads wait at ", place);
  if (const std::size_t ended = threads_.size() - live_)
    text += concat(", ", ended, ended == 1 ? " thread has ended" : " threads have ended");
  return text;
}

void block_scheduler::switch_from(fiber& self) {
  running_ = ready_.pop();
  fiber& next = running_ ? *running_->stack : *home_;
  if (running_)
    *context_slot_ = &running_->context;
  if (&next != &self)
    self.switch_to(next);
}

void block_scheduler::wait(thread_queue& queue, wait_point where) {
  running_->waiting_at = where;
  queue.push(*running_);
  switch_from(*running_->stack);
}

void block_scheduler::refuse(wait_point why) {
  thread_queue never_woken;
  wait(never_woken, why);
}

// A thread that fails or leaves by `return` counts as arrived, as on a GPU. Otherwise a
// thread that has ended went round the barrier, which CUDA leaves undefined.
bool block_scheduler::holds_whole_block(const thread_queue& queue) const {
  return queue.size() == live_ &&
         (!any_ran_to_end_ || has_failed(threads_.front().context.launch->failure));
}

void block_scheduler::open_barrier_if_complete() {
  if (barrier_.size() == 0 || !holds_whole_block(barrier_) || at_different_barriers_)
    return;
  last_tally_ = {std::exchange(ayes_, 0), barrier_.size()};
  ready_.append(barrier_);
}

block_scheduler::tally block_scheduler::barrier(const char* site, bool vote) {
  block_thread& self = *running_;
  self.waiting_at = {"syncthreads", site};
  barrier_.push(self);
  at_different_barriers_ |= compare_sites(site, barrier_.front().waiting_at.site) != 0;
  ayes_ += vote;
  open_barrier_if_complete();
  switch_from(*self.stack);
  return last_tally_;
}

// Threads that have ended count as arrived, as on a GPU.
void block_scheduler::open_cluster_barrier_if_complete() {
  const auto is_complete = [](const block_scheduler* block) {
    return block->cluster_arrivals_ == block->live_;
  };
  if (!is_complete(this) || !std::ranges::all_of(cluster(), is_complete))
    return;
  for (block_scheduler* const block : cluster()) {
    ++block->cluster_phase_;
    block->cluster_arrivals_ = 0;
    block->ready_.append(block->cluster_barrier_);
  }
}

bool block_scheduler::arrive_in_cluster() {
  if (running_->cluster_arrival != 0)
    return false;
  running_->cluster_arrival = cluster_phase_;
  ++cluster_arrivals_;
  open_cluster_barrier_if_complete();
  return true;
}

bool block_scheduler::wait_in_cluster(const char* site) {
  const std::uint64_t phase = std::exchange(running_->cluster_arrival, 0);
  if (phase == cluster_phase_)
    wait(cluster_barrier_, {"the cluster's barrier", site});
  return phase != 0;
}

// They go first, so that a warp runs as far as it can while its stacks are in the cache.
void block_scheduler::wake_lanes(std::uint32_t warp_index, lane_set lanes) {
  if (lanes == 0)
    return;
  thread_queue woken;
  for_each_lane(lanes,
                [&](std::uint32_t lane) { woken.push(threads_[warp_index * warp::size + lane]); });
  woken.append(ready_);
  ready_ = woken;
}

std::uint32_t block_scheduler::warp_operation(wait_point where, const warp_request& request) {
  block_thread& self = *running_;
  const std::uint32_t warp_index = self.rank / warp::size;
  const std::uint32_t lane = self.rank % warp::size;
  if ((request.mask >> lane & 1) == 0)
    refuse({"a warp operation whose mask leaves out the calling lane", where.site});
  self.waiting_at = where;
  wake_lanes(warp_index, warps_[warp_index].arrive(lane, request));
  switch_from(*self.stack);
  return warps_[warp_index].result(lane);
}

lane_set block_scheduler::activemask(const char* site) {
  block_thread& self = *running_;
  wait(converging_, {"activemask", site});
  return self.active_lanes;
}

// Once nothing else can run, the lanes of a warp that are at one line are together. Only the
// earliest line is let go, so that its lanes may catch up with those further down.
void block_scheduler::answer_activemask() {
  if (converging_.size() == 0)
    return;
  const char* earliest = converging_.front().waiting_at.site;
  for (const block_thread* thread = &converging_.front(); thread; thread = thread->next)
    if (compare_sites(thread->waiting_at.site, earliest) < 0)
      earliest = thread->waiting_at.site;

  std::array<lane_set, max_block_threads / warp::size> together{};
  thread_queue waiting = std::exchange(converging_, {});
  while (block_thread* const thread = waiting.pop()) {
    if (compare_sites(thread->waiting_at.site, earliest) == 0)
      together[thread->rank / warp::size] |= lane_set{1} << thread->rank % warp::size;
    else
      converging_.push(*thread);
  }
  for (std::uint32_t i = 0; i < warps_.size(); ++i) {
    for_each_lane(together[i], [&](std::uint32_t lane) {
      threads_[i * warp::size + lane].active_lanes = together[i];
    });
    wake_lanes(i, together[i]);
  }
}

void block_scheduler::end(block_thread& thread) {
  thread.ended = true;
  any_ran_to_end_ |= thread.reached_end;
  --live_;
  const std::uint32_t warp_index = thread.rank / warp::size;
  wake_lanes(warp_index, warps_[warp_index].end(thread.rank % warp::size));
  open_barrier_if_complete();
  cluster_arrivals_ -= thread.cluster_arrival == cluster_phase_;
  open_cluster_barrier_if_complete();
}

// A fiber outlives its thread, and may run the next one under another scheduler on another OS
// thread. Out of line, so that the address of a `thread_local` is not carried over.
[[gnu::noinline]] void block_scheduler::run_thread() {
  block_scheduler& self = current();
  block_thread& thread = *self.running_;
  self.entry_(self.parameters_, &thread.context);
  self.end(thread);
  self.switch_from(*thread.stack);
}

void block_scheduler::fiber_body() {
  for (;;)
    run_thread();
}

} // namespace kiln::runtime::cpu

const kiln::detail::thread_context** kiln_cpu_context_slot() noexcept {
  return &kiln::runtime::cpu::current_context;
}
