#include "emulator/machine/block.hpp"

#include "emulator/machine/chance.hpp"
#include "emulator/machine/grid.hpp"

#include <algorithm>
#include <utility>

namespace kiln::emulator {

block::block(grid& owner, cluster& group, unsigned rank)
    : owner(owner), group(group), rank(rank), shared_memory(owner.shared_storage_bytes()) {
  for (unsigned index = 0; index * warp_size < owner.shape.block_threads(); ++index)
    warps.emplace_back(*this, index);
}

void block::start(const dimensions& at) {
  index = at;
  life = not_started;
  fill_with_garbage(shared_memory.data(), shared_memory.size());
  for (const unsigned barrier : lanes_of{std::exchange(in_use_, 0)})
    barriers_[barrier] = {};
  for (warp& each : warps)
    each.start(low_bits(owner.shape.block_threads() - each.index * warp_size));
}

progress block::run() {
  life = runs;
  has_released_ = false;
  progress most = progress::finished;
  for (random_order order(warps.size()); !order.empty();)
    most = std::max(most, warps[order.take()].run());
  if (most != progress::finished && has_released_)
    return progress::running;
  if (most == progress::finished) {
    life = has_ended;
    for (warp& each : warps)
      each.finish_work_in_flight();
  }
  return most;
}

void block::arrive(const warp& from, const arrival& how) {
  barrier_state& reached = barriers_[how.barrier];
  if (reached.count.threads > 0 && reached.expected != how.threads)
    from.fault(*lanes_of{from.active}, "the threads at the barrier expect different counts");
  if (reached.arrived[from.index] && reached.aligned_at[from.index] != how.aligned_at)
    from.fault(*lanes_of{from.active},
               "the barrier is aligned or has a vote, but the warp reached it by two instructions");
  reached.expected = how.threads;
  reached.aligned_at[from.index] = how.aligned_at;
  reached.arrived[from.index] |= from.active;
  reached.waiting[from.index] |= how.waits ? from.active : 0;
  reached.count.threads += std::popcount(from.active);
  reached.count.votes += how.votes;
  in_use_ |= 1U << how.barrier;
  may_complete_ |= 1U << how.barrier;
}

/// A barrier counts whole warps. A warp has arrived when all its threads have that did not exit.
bool block::is_complete(const barrier_state& barrier) const {
  unsigned threads = 0;
  bool has_all = true;
  for (const warp& each : warps) {
    const lane_mask arrived = barrier.arrived[each.index];
    if (each.alive() & ~arrived)
      has_all = false;
    else if (arrived)
      threads += warp_size;
  }
  return barrier.expected == 0 ? has_all : threads >= barrier.expected;
}

void block::check_barriers() {
  for (const unsigned barrier : lanes_of{std::exchange(may_complete_, 0)}) {
    if (!is_complete(barriers_[barrier]))
      continue;
    const barrier_state done = std::exchange(barriers_[barrier], {});
    in_use_ &= ~(1U << barrier);
    completed = done.count;
    has_released_ = true;
    for (warp& each : warps)
      each.release(done.waiting[each.index]);
  }
}

} // namespace kiln::emulator
