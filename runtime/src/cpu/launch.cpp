// One oneTBB task a core, each of which claims runs of blocks in the grid's order. A block that
// waits for an earlier one, as in a chained scan, therefore makes progress as it does on a GPU.
//
// The blocks of a cooperative launch all exist at once instead, and run in rounds: each as far as
// it can, and then the grid's barrier opens if they are all at it. No core ever waits for another.
//
// In a launch with clusters, a task claims a cluster at a time.
#include "src/cpu/launch.hpp"

#include "src/backend/failures.hpp"
#include "src/cpu/cluster.hpp"
#include "src/cpu/workspace.hpp"
#include "src/support/fail.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <span>

namespace kiln::runtime::cpu {
namespace {

using detail::thread_context;

/// Each may have its own 227 KiB of shared memory.
constexpr std::uint64_t max_cooperative_blocks = 1024;

/// Two that each held the fibers of some of their blocks would wait for the rest for ever.
constinit std::mutex taking_many_blocks;

/// Runs `task(i)` for each `i` below `count`, on as many cores.
void run_tasks(std::uint64_t count, auto task) {
  if (count == 1)
    return task(0);
  hidden_ordering started;
  hidden_ordering ended;
  started.release();
  // Isolated, or cancelling a oneTBB algorithm that the caller is in would drop blocks.
  tbb::task_group_context group(tbb::task_group_context::isolated);
  tbb::parallel_for(
      std::uint64_t{0}, count,
      [&](std::uint64_t i) {
        started.acquire();
        task(i);
        ended.release();
      },
      tbb::simple_partitioner(), group);
  ended.acquire();
}

class grid_run {
public:
  grid_run(const kernel& target, const launch_shape& shape, const void* parameters,
           detail::launch_context& launch)
      : launch_(launch), description_(target.description), code_(target.description.cpu),
        shape_(shape), parameters_(parameters),
        entry_(reinterpret_cast<detail::cpu_entry>(
            const_cast<void*>(target.owner.record.addresses[code_.entry]))),
        blocks_(std::uint64_t{shape.grid[0]} * shape.grid[1] * shape.grid[2]),
        tasks_(blocks_ == 1 ? 1 : std::min<std::uint64_t>(blocks_, concurrency())),
        run_length_(code_.needs_fibers
                        ? 1
                        : std::max<std::uint64_t>(1, blocks_ / (tasks_ * runs_per_task))) {}

  void run() {
    // Isolation keeps a thread that holds the lock from taking up a task that launches too.
    if (description_.cooperative && code_.needs_fibers)
      tbb::this_task_arena::isolate([&] { run_all_at_once(); });
    else if (shape_.has_clusters() && code_.needs_fibers)
      run_tasks(std::min(tasks_, blocks_ / shape_.cluster_blocks()),
                [&](std::uint64_t) { run_clusters(); });
    else
      run_tasks(tasks_, [&](std::uint64_t) { run_in_order(); });
  }

private:
  /// Enough to even out blocks of unequal cost.
  static constexpr std::uint64_t runs_per_task = 16;

  thread_context context_in(workspace& space) const {
    thread_context context{};
    std::ranges::copy(shape_.block, context.registers + detail::block_dim_x);
    std::ranges::copy(shape_.grid, context.registers + detail::grid_dim_x);
    context.registers[detail::dynamic_shared_size] = shape_.shared_bytes;
    context.launch = &launch_;
    context.shared = space.static_shared.reserve(code_.shared_extent, code_.shared_alignment);
    context.dynamic_shared = space.dynamic_shared.reserve(shape_.shared_bytes, 1);
    return context;
  }

  void set_block(thread_context& context, std::uint64_t position) const {
    std::uint32_t* const index = context.registers + detail::block_idx_x;
    index[0] = static_cast<std::uint32_t>(position % shape_.grid[0]);
    index[1] = static_cast<std::uint32_t>(position / shape_.grid[0] % shape_.grid[1]);
    index[2] = static_cast<std::uint32_t>(position / shape_.grid[0] / shape_.grid[1]);
  }

  /// For the block that is at `position` if they are counted cluster by cluster.
  void set_block_in_cluster(thread_context& context, std::uint64_t position) const {
    std::uint64_t cluster = position / shape_.cluster_blocks();
    std::uint64_t rank = position % shape_.cluster_blocks();
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::uint32_t extent = shape_.cluster[axis];
      const std::uint32_t clusters = shape_.grid[axis] / extent;
      context.registers[detail::block_idx_x + axis] =
          static_cast<std::uint32_t>(cluster % clusters * extent + rank % extent);
      cluster /= clusters;
      rank /= extent;
    }
  }

  template <class... Parts>
  void give_up(const block_scheduler& block, const Parts&... more) {
    give_up(concat(block.describe(), more...));
  }

  /// A thread that has failed explains the wait better, so then the launch just ends.
  void give_up(const std::string& where) {
    next_block_ = blocks_;
    abandoned_ = true;
    if (!has_failed(launch_.failure))
      fail(error_kind::device, "kernel '", description_.name,
           "' has a barrier that some threads never reach: ", where);
  }

  /// The blocks that a task has begun, and that still poll.
  struct stalled_block {
    block_scheduler& scheduler;
    const stalled_block* earlier;
  };

  void run_in_order(const stalled_block* stalled = nullptr) {
    if (next_block_.load(std::memory_order_relaxed) >= blocks_)
      return;
    const workspace_lease space;
    thread_context context = context_in(*space);
    if (!code_.needs_fibers)
      return for_each_block(context, [&] { entry_(parameters_, &context); });

    space->scheduler.acquire(context);
    for_each_block(context, [&] {
      if (abandoned_)
        return;
      space->scheduler.start(entry_, parameters_, context);
      finish({space->scheduler, stalled});
    });
  }

  /// A GPU runs a small grid all at once, so programs get away with waiting for a later block. If
  /// this one polls for long, the later ones are begun beside it.
  void finish(const stalled_block& block) {
    const std::uint64_t patience = block.earlier ? 4 : 256;
    block_state state = block.scheduler.resume();
    for (std::uint64_t round = 1;
         state == block_state::yielded && !abandoned_ && !has_failed(launch_.failure); ++round) {
      for (const stalled_block* other = block.earlier; other; other = other->earlier)
        if (other->scheduler.resume() == block_state::stuck)
          give_up(other->scheduler);
      if (round == patience && static_cast<index_t>(blocks_) <= max_resident_blocks(shape_))
        run_in_order(&block);
      state = block.scheduler.resume();
    }
    if (state != block_state::ended && !abandoned_)
      give_up(block.scheduler);
  }

  template <class Action>
  void for_each_block(thread_context& context, Action run_block) {
    std::uint32_t* const index = context.registers + detail::block_idx_x;
    for (;;) {
      const std::uint64_t first = next_block_.fetch_add(run_length_, std::memory_order_relaxed);
      if (first >= blocks_)
        return;
      set_block(context, first);
      for (std::uint64_t left = std::min(run_length_, blocks_ - first); left > 0; --left) {
        run_block();
        for (int axis = 0; axis < 3 && ++index[axis] == shape_.grid[axis]; ++axis)
          index[axis] = 0;
      }
    }
  }

  void run_clusters() {
    const std::uint32_t count = shape_.cluster_blocks();
    std::optional<workspace_lease> leases[core::max_cluster_blocks];
    block_scheduler* schedulers[core::max_cluster_blocks];
    thread_context context;
    {
      const std::scoped_lock lock(taking_many_blocks);
      for (std::uint32_t rank = 0; rank < count; ++rank) {
        workspace& space = *leases[rank].emplace();
        context = context_in(space);
        (schedulers[rank] = &space.scheduler)->acquire(context);
      }
    }
    for (std::uint64_t first; (first = next_block_.fetch_add(count)) < blocks_;) {
      for (std::uint32_t rank = 0; rank < count; ++rank) {
        set_block_in_cluster(context, first + rank);
        schedulers[rank]->start(entry_, parameters_, context);
      }
      if (const std::string left = run_cluster({schedulers, count}); !left.empty())
        return give_up(left);
    }
  }

  void run_all_at_once() {
    const std::scoped_lock lock(taking_many_blocks);
    std::optional<workspace_lease> leases[max_cooperative_blocks];
    workspace* spaces[max_cooperative_blocks];
    for (std::uint64_t i = 0; i < blocks_; ++i) {
      workspace& space = *(spaces[i] = &*leases[i].emplace());
      thread_context context = context_in(space);
      set_block(context, i);
      space.scheduler.acquire(context);
      space.scheduler.start(entry_, parameters_, context);
    }
    do {
      run_tasks(tasks_, [&](std::uint64_t task) {
        for (std::uint64_t i = blocks_ * task / tasks_; i < blocks_ * (task + 1) / tasks_; ++i)
          spaces[i]->state = spaces[i]->scheduler.resume();
      });
    } while (prepare_next_round({spaces, blocks_}) && !abandoned_ && !has_failed(launch_.failure));
  }

  /// False once every block has ended.
  bool prepare_next_round(std::span<workspace* const> blocks) {
    const auto first = [&](block_state state) {
      const auto found = std::ranges::find(blocks, state, &workspace::state);
      return found == blocks.end() ? nullptr : &(*found)->scheduler;
    };
    if (const block_scheduler* const stuck = first(block_state::stuck))
      give_up(*stuck);
    if (first(block_state::yielded))
      return true;
    const block_scheduler* const waiting = first(block_state::at_grid_barrier);
    if (!waiting)
      return false;
    if (const block_scheduler* const ended = first(block_state::ended))
      give_up(*waiting, "; ", ended->describe());
    for (workspace* const block : blocks)
      block->scheduler.open_grid_barrier();
    return true;
  }

  detail::launch_context& launch_;
  const core::kernel& description_;
  const core::cpu_code& code_;
  const launch_shape& shape_;
  const void* const parameters_;
  const detail::cpu_entry entry_;
  const std::uint64_t blocks_;
  const std::uint64_t tasks_;
  const std::uint64_t run_length_;
  std::atomic<std::uint64_t> next_block_ = 0;
  std::atomic<bool> abandoned_ = false;
};

} // namespace

void run_grid(const kernel& target, const launch_shape& shape, const void* parameters) {
  running_launch launch; // too large to clear for every launch
  launch.cluster = shape.cluster;
  launch.static_shared_bytes = target.description.cpu.shared_extent;
  detail::failure_report& failure = launch.failure;
  failure.state = detail::failure_report::vacant;
  grid_run(target, shape, parameters, launch).run();
  if (failure.state != detail::failure_report::vacant)
    post_failure(failure, target.description.name);
}

index_t max_resident_blocks(const launch_shape& shape) {
  const std::uint64_t blocks =
      std::min(max_cooperative_blocks, fiber_pool::least_capacity() / shape.block_threads());
  return static_cast<index_t>(blocks - blocks % shape.cluster_blocks());
}

int concurrency() { return tbb::this_task_arena::max_concurrency(); }

} // namespace kiln::runtime::cpu
