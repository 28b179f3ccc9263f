// One oneTBB task a core, each of which claims runs of blocks in the grid's order. A block that
// waits for an earlier one, as in a chained scan, therefore makes progress as it does on a GPU.
#include "src/cpu/launch.hpp"

#include "src/cpu/block_scheduler.hpp"
#include "src/failures.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <cassert>
#include <memory>

namespace kiln::runtime::cpu {
namespace {

using detail::thread_context;

/// A cache line, and more than any vector type needs.
constexpr std::size_t min_shared_alignment = 128;

/// What a task needs to run blocks. Kept between launches, so that a warm one allocates nothing.
struct workspace {
  std::vector<char> static_shared;
  std::vector<char> dynamic_shared;
  block_scheduler scheduler;
  workspace* next = nullptr;
};

/// Borrows an idle workspace. They are not `thread_local`: static destructors may launch.
class workspace_lease {
public:
  workspace_lease() {
    const std::scoped_lock lock(mutex);
    held_ = idle ? std::exchange(idle, idle->next) : new workspace;
  }
  workspace_lease(const workspace_lease&) = delete;
  ~workspace_lease() {
    const std::scoped_lock lock(mutex);
    held_->next = std::exchange(idle, held_);
  }

  workspace* operator->() const { return held_; }

private:
  static constinit inline std::mutex mutex;
  static constinit inline workspace* idle = nullptr;
  workspace* held_;
};

char* reserve(std::vector<char>& storage, std::size_t bytes, std::size_t alignment) {
  alignment = std::max(alignment, min_shared_alignment);
  storage.resize(std::max(storage.size(), bytes + alignment));
  void* start = storage.data();
  std::size_t room = storage.size();
  return static_cast<char*>(std::align(alignment, bytes, start, room));
}

class grid_run {
public:
  grid_run(const kernel& target, const launch_shape& shape, const void* parameters,
           detail::failure_report& failure)
      : failure_(failure), code_(target.description.cpu), shape_(shape), parameters_(parameters),
        entry_(reinterpret_cast<detail::cpu_entry>(
            const_cast<void*>(target.owner.record.addresses[code_.entry]))),
        blocks_(std::uint64_t{shape.grid[0]} * shape.grid[1] * shape.grid[2]),
        tasks_(blocks_ == 1 ? 1 : std::min<std::uint64_t>(blocks_, concurrency())),
        run_length_(std::max<std::uint64_t>(1, blocks_ / (tasks_ * runs_per_task))) {}

  void run() {
    if (tasks_ == 1)
      return run_task();
    hidden_ordering started;
    hidden_ordering ended;
    started.release();
    // Isolated, or cancelling a oneTBB algorithm that the caller is in would drop blocks.
    tbb::task_group_context group(tbb::task_group_context::isolated);
    tbb::parallel_for(
        std::uint64_t{0}, tasks_,
        [&](std::uint64_t) {
          started.acquire();
          run_task();
          ended.release();
        },
        tbb::simple_partitioner(), group);
    ended.acquire();
  }

private:
  /// Enough to even out blocks of unequal cost.
  static constexpr std::uint64_t runs_per_task = 16;

  void run_task() {
    if (next_block_.load(std::memory_order_relaxed) >= blocks_)
      return;
    const workspace_lease space;
    thread_context context{};
    std::ranges::copy(shape_.block, context.registers + detail::block_dim_x);
    std::ranges::copy(shape_.grid, context.registers + detail::grid_dim_x);
    context.registers[detail::dynamic_shared_size] = shape_.shared_bytes;
    context.failure = &failure_;
    context.shared = reserve(space->static_shared, code_.shared_extent, code_.shared_alignment);
    context.dynamic_shared = reserve(space->dynamic_shared, shape_.shared_bytes, 1);

    if (!code_.needs_fibers)
      return for_each_block(context, [&] { entry_(parameters_, &context); });

    block_scheduler& scheduler = space->scheduler;
    scheduler.acquire(context);
    for_each_block(context, [&] {
      scheduler.start(entry_, parameters_, context);
      [[maybe_unused]] const std::uint32_t waiting = scheduler.resume();
      assert(waiting == 0 && "the block's one barrier opens once every live thread is at it");
    });
    scheduler.release();
  }

  template <class Action>
  void for_each_block(thread_context& context, Action run_block) {
    std::uint32_t* const index = context.registers + detail::block_idx_x;
    for (;;) {
      const std::uint64_t first = next_block_.fetch_add(run_length_, std::memory_order_relaxed);
      if (first >= blocks_)
        return;
      index[0] = static_cast<std::uint32_t>(first % shape_.grid[0]);
      index[1] = static_cast<std::uint32_t>(first / shape_.grid[0] % shape_.grid[1]);
      index[2] = static_cast<std::uint32_t>(first / shape_.grid[0] / shape_.grid[1]);
      for (std::uint64_t left = std::min(run_length_, blocks_ - first); left > 0; --left) {
        run_block();
        for (int axis = 0; axis < 3 && ++index[axis] == shape_.grid[axis]; ++axis)
          index[axis] = 0;
      }
    }
  }

  detail::failure_report& failure_;
  const core::cpu_code& code_;
  const launch_shape& shape_;
  const void* const parameters_;
  const detail::cpu_entry entry_;
  const std::uint64_t blocks_;
  const std::uint64_t tasks_;
  const std::uint64_t run_length_;
  std::atomic<std::uint64_t> next_block_ = 0;
};

} // namespace

void run_grid(const kernel& target, const launch_shape& shape, const void* parameters) {
  detail::failure_report failure; // too large to clear for every launch
  failure.state = detail::failure_report::vacant;
  grid_run(target, shape, parameters, failure).run();
  if (failure.state != detail::failure_report::vacant)
    post_failure(failure, target.description.name);
}

int concurrency() { return tbb::this_task_arena::max_concurrency(); }

} // namespace kiln::runtime::cpu
