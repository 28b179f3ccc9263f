#include "src/cpu/cluster.hpp"

#include "src/support/fail.hpp"

namespace kiln::runtime::cpu {

std::string run_cluster(std::span<block_scheduler* const> blocks) {
  detail::failure_report& failure = blocks.front()->block_context().launch->failure;
  for (block_scheduler* const block : blocks)
    block->join(blocks);
  // A thread that polls may be waiting for one that has failed.
  do {
    for (block_scheduler* const block : blocks)
      block->resume();
  } while (
      std::ranges::any_of(blocks, &block_scheduler::has_ready_threads) ||
      (std::ranges::any_of(blocks, &block_scheduler::has_polling_threads) && !has_failed(failure)));

  std::string left;
  for (block_scheduler* const block : blocks) {
    block->join({});
    if (!block->has_ended())
      left += concat(left.empty() ? "" : "; ", block->describe());
  }
  return left;
}

namespace {

const running_launch& launch_of(const detail::thread_context& context) {
  return *static_cast<const running_launch*>(context.launch);
}

/// The thread fails, and is never resumed.
void fail_thread(const detail::thread_context* context, const char* site, const char* format,
                 std::int64_t first = 0, std::int64_t second = 0) {
  kiln_cpu_fail(context, site, format, nullptr, first, second);
  block_scheduler::current().refuse({"a failure", site});
}

} // namespace
} // namespace kiln::runtime::cpu

using namespace kiln::detail;
using namespace kiln::runtime::cpu;

std::uint32_t kiln_cpu_cluster_register(const thread_context* context, const char* /*site*/,
                                        std::uint32_t which) noexcept {
  const auto& extent = launch_of(*context).cluster;
  const std::uint32_t* const block = context->registers + block_idx_x;
  const auto inside = [&](std::uint32_t axis) { return block[axis] % extent[axis]; };
  if (which == cluster_blocks)
    return extent[0] * extent[1] * extent[2];
  if (which == rank_in_cluster)
    return (inside(2) * extent[1] + inside(1)) * extent[0] + inside(0);
  const std::uint32_t axis = which % 3;
  return which >= block_in_cluster_x ? inside(axis)
         : which >= cluster_dim_x    ? extent[axis]
                                     : block[axis] / extent[axis];
}

void kiln_cpu_cluster_arrive(const thread_context* context, const char* site) noexcept {
  if (!block_scheduler::current().arrive_in_cluster())
    fail_thread(context, site, "it arrives at the cluster's barrier again before it has waited");
}

void kiln_cpu_cluster_wait(const thread_context* context, const char* site) noexcept {
  if (!block_scheduler::current().wait_in_cluster(site))
    fail_thread(context, site, "it waits at the cluster's barrier before it has arrived");
}

void* kiln_cpu_cluster_map(const thread_context* context, const char* site, void* shared,
                           std::uint32_t rank) noexcept {
  const std::span blocks = block_scheduler::current().cluster();
  if (rank >= blocks.size())
    fail_thread(context, site, "there is no block of rank %zd in a cluster of %zd",
                static_cast<std::int32_t>(rank), std::ssize(blocks));
  const std::pair<char* thread_context::*, std::size_t> areas[] = {
      {&thread_context::shared, launch_of(*context).static_shared_bytes},
      {&thread_context::dynamic_shared, context->registers[dynamic_shared_size]}};
  // The address may have been mapped before.
  for (const block_scheduler* const block : blocks)
    for (const auto& [start, bytes] : areas)
      if (const std::uintptr_t offset =
              reinterpret_cast<std::uintptr_t>(shared) -
              reinterpret_cast<std::uintptr_t>(block->block_context().*start);
          offset <= bytes)
        return blocks[rank]->block_context().*start + offset;
  fail_thread(context, site, "it maps an address that is not in the cluster's shared memory");
  return nullptr;
}
