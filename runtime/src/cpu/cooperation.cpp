// The CPU's meaning of the primitives through which threads work together.
#include "src/cpu/block_scheduler.hpp"

#include <atomic>
#include <bit>

using namespace kiln::detail;
using kiln::runtime::cpu::block_scheduler;
using kiln::runtime::cpu::warp;
using std::uint32_t;

uint32_t kiln_cpu_laneid(const thread_context* context, const char* /*site*/) noexcept {
  const uint32_t* const at = context->registers + thread_idx_x;
  const uint32_t* const extent = context->registers + block_dim_x;
  return ((at[2] * extent[1] + at[1]) * extent[0] + at[0]) % warp::size;
}

uint32_t kiln_cpu_activemask(const thread_context* /*context*/, const char* site) noexcept {
  return block_scheduler::current().activemask(site);
}

void kiln_cpu_syncwarp(const thread_context* /*context*/, const char* site,
                       uint32_t mask) noexcept {
  block_scheduler::current().warp_operation({"syncwarp", site}, {warp_barrier, mask});
}

uint32_t kiln_cpu_shfl_sync(const thread_context* context, const char* site, uint32_t operation,
                            uint32_t mask, uint32_t value, uint32_t lane, uint32_t width) noexcept {
  block_scheduler& block = block_scheduler::current();
  if (!std::has_single_bit(width) || width > warp::size)
    block.refuse({"a shuffle whose width is not a power of two up to 32", site});
  const auto mode = static_cast<warp_operation>(operation);
  const uint32_t source =
      kiln::runtime::cpu::shuffle_source(mode, kiln_cpu_laneid(context, site), lane, width);
  return block.warp_operation({"a shuffle", site}, {mode, mask, value, source});
}

uint32_t kiln_cpu_vote_sync(const thread_context* /*context*/, const char* site, uint32_t operation,
                            uint32_t mask, uint32_t predicate) noexcept {
  return block_scheduler::current().warp_operation(
      {"a warp's vote or reduction", site},
      {static_cast<warp_operation>(operation), mask, predicate != 0});
}

uint32_t kiln_cpu_match_sync(const thread_context* /*context*/, const char* site,
                             uint32_t operation, uint32_t mask, std::uint64_t value) noexcept {
  return block_scheduler::current().warp_operation(
      {"a match", site}, {static_cast<warp_operation>(operation), mask, value});
}

void kiln_cpu_syncthreads(const thread_context* /*context*/, const char* site) noexcept {
  block_scheduler::current().barrier(site, false);
}

uint32_t kiln_cpu_syncthreads_vote(const thread_context* /*context*/, const char* site,
                                   uint32_t vote, uint32_t predicate) noexcept {
  const auto [ayes, threads] = block_scheduler::current().barrier(site, predicate != 0);
  return vote == block_count ? ayes : vote == block_and ? ayes == threads : ayes != 0;
}

void kiln_cpu_reach_end() noexcept { block_scheduler::current().reach_end(); }

void kiln_cpu_this_grid(const thread_context* /*context*/, const char* /*site*/) noexcept {}

void kiln_cpu_grid_sync(const thread_context* /*context*/, const char* site) noexcept {
  block_scheduler::current().grid_barrier(site);
}

void kiln_cpu_poll(const thread_context* /*context*/, const char* /*site*/) noexcept {
  block_scheduler::current().poll();
}

// No time at all is within what a GPU promises, and the loop around a sleep polls.
void kiln_cpu_nanosleep(const thread_context* /*context*/, const char* /*site*/,
                        uint32_t /*nanoseconds*/) noexcept {}

// A block's threads never run at the same time.
void kiln_cpu_threadfence(const thread_context* /*context*/, const char* /*site*/,
                          uint32_t scope) noexcept {
  if (scope != block_scope)
    std::atomic_thread_fence(std::memory_order_seq_cst);
}
