#include "emulator/machine/cluster.hpp"

#include "emulator/machine/chance.hpp"
#include "emulator/machine/grid.hpp"

#include <algorithm>
#include <utility>

namespace kiln::emulator {

cluster::cluster(grid& owner) : owner_(owner) {
  for (unsigned rank = 0; rank < owner.shape.cluster_blocks(); ++rank)
    blocks.emplace_back(owner, *this, rank);
}

void cluster::start(u64 linear_index) {
  const launch_shape& shape = owner_.shape;
  index = split_index(linear_index, shape.clusters());
  memory_barriers.clear();
  failed_waits = 0;
  is_barrier_in_use = false;
  for (block& each : blocks) {
    dimensions at = split_index(each.rank, shape.cluster);
    for (std::size_t axis = 0; axis < at.size(); ++axis)
      at[axis] += index[axis] * shape.cluster[axis];
    each.start(at);
  }
}

progress cluster::run() {
  has_advanced = false;
  progress most = progress::finished;
  if (blocks.size() == 1)
    most = blocks[0].run();
  else
    for (random_order order(blocks.size()); !order.empty();)
      if (block& next = blocks[order.take()]; next.life != block::has_ended)
        most = std::max(most, next.run());

  if (most == progress::finished) {
    check_end();
    return most;
  }
  if (complete_barrier() || has_advanced || most == progress::running) {
    failed_waits = 0;
    return progress::running;
  }
  if (most == progress::blocked)
    for (block& each : blocks)
      if (const auto stuck = std::ranges::find_if(each.warps, &warp::alive);
          stuck != each.warps.end())
        stuck->report_deadlock();
  return most;
}

/// Threads that have exited count as having arrived.
bool cluster::complete_barrier() {
  if (!is_barrier_in_use)
    return false;
  for (const block& member : blocks)
    for (const warp& each : member.warps)
      if (each.alive() & ~each.at_cluster_barrier.in_this_phase)
        return false;
  is_barrier_in_use = false;
  for (block& member : blocks) {
    for (warp& each : member.warps) {
      each.at_cluster_barrier.in_this_phase = 0;
      each.release(std::exchange(each.at_cluster_barrier.waiting, 0));
    }
  }
  return true;
}

void cluster::check_end() {
  for (const auto& [place, barrier] : memory_barriers)
    if (barrier.has_copies_in_flight())
      blocks[0].warps[0].fault(0, "the block ends, but no thread has waited for a bulk copy into "
                                  "its shared memory");
}

} // namespace kiln::emulator
