// The scheduler, and the functions that compiled kernels call on the CPU.
#include "src/cpu/block_scheduler.hpp"

#include <algorithm>

namespace kiln::runtime::cpu {
namespace {

constinit thread_local block_scheduler* current_scheduler = nullptr;
constinit thread_local const detail::thread_context* current_context = nullptr;

} // namespace

block_scheduler& block_scheduler::current() { return *current_scheduler; }

fiber_pool& block_scheduler::pool() {
  static auto* const only = new fiber_pool(fiber_body);
  return *only;
}

void block_scheduler::acquire(const detail::thread_context& model) {
  const std::uint32_t* const extent = model.registers + detail::block_dim_x;
  threads_.resize(std::size_t{extent[0]} * extent[1] * extent[2]);
  pool().take(threads_.size(), fibers_);
  for (std::uint32_t i = 0; i < threads_.size(); ++i) {
    threads_[i] = {model, fibers_[i], nullptr, nullptr};
    std::uint32_t* const index = threads_[i].context.registers + detail::thread_idx_x;
    index[0] = i % extent[0];
    index[1] = i / extent[0] % extent[1];
    index[2] = i / extent[0] / extent[1];
  }
}

void block_scheduler::release() noexcept { pool().give_back(fibers_); }

void block_scheduler::start(detail::cpu_entry entry, const void* parameters,
                            const detail::thread_context& block) {
  entry_ = entry;
  parameters_ = parameters;
  live_ = static_cast<std::uint32_t>(threads_.size());
  for (block_thread& thread : threads_) {
    std::copy_n(block.registers + detail::block_idx_x, 3,
                thread.context.registers + detail::block_idx_x);
    ready_.push(thread);
  }
}

std::uint32_t block_scheduler::resume() {
  fiber home;
  home_ = &home;
  context_slot_ = &current_context;
  block_scheduler* const outer = std::exchange(current_scheduler, this);
  const detail::thread_context* const outer_context = current_context;
  switch_from(home);
  current_context = outer_context;
  current_scheduler = outer;
  home_ = nullptr;
  return live_;
}

void block_scheduler::switch_from(fiber& self) {
  running_ = ready_.pop();
  fiber& next = running_ ? *running_->stack : *home_;
  if (running_)
    *context_slot_ = &running_->context;
  if (&next != &self)
    self.switch_to(next);
}

void block_scheduler::wait(thread_queue& queue, const char* site, bool completes) {
  block_thread& self = *running_;
  self.waiting_at = site;
  queue.push(self);
  if (completes)
    wake(queue);
  switch_from(*self.stack);
  self.waiting_at = nullptr;
}

// A fiber outlives its thread, and may run the next one under another scheduler on another OS
// thread. Out of line, so that the address of a `thread_local` is not carried over.
[[gnu::noinline]] void block_scheduler::run_thread() {
  block_scheduler& self = current();
  block_thread& thread = *self.running_;
  self.entry_(self.parameters_, &thread.context);
  if (--self.live_ == self.barrier_.size())
    self.wake(self.barrier_);
  self.switch_from(*thread.stack);
}

void block_scheduler::fiber_body() {
  for (;;)
    run_thread();
}

} // namespace kiln::runtime::cpu

using kiln::detail::thread_context;

const thread_context** kiln_cpu_context_slot() noexcept {
  return &kiln::runtime::cpu::current_context;
}

void kiln_cpu_syncthreads(const thread_context* /*context*/, const char* site) noexcept {
  kiln::runtime::cpu::block_scheduler::current().barrier(site);
}
