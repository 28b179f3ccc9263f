// A cluster's barrier, and the addresses of its blocks' shared memory.
#include "emulator/instructions/families.hpp"
#include "emulator/machine/cluster.hpp"

namespace kiln::emulator {
namespace {

void run_arrival(warp& lanes, const step&) {
  auto& state = lanes.at_cluster_barrier;
  if (const lane_mask again = state.yet_to_wait & lanes.active)
    lanes.fault(*lanes_of{again}, "the thread arrives at the cluster's barrier twice with no wait");
  state.in_this_phase |= lanes.active;
  state.yet_to_wait |= lanes.active;
  lanes.owner.group.is_barrier_in_use = true;
}

void run_wait(warp& lanes, const step& now) {
  auto& state = lanes.at_cluster_barrier;
  if (const lane_mask early = lanes.active & ~state.yet_to_wait)
    lanes.fault(*lanes_of{early}, "the thread waits at the cluster's barrier, but has not arrived");
  state.yet_to_wait &= ~lanes.active;
  lanes.active &= state.in_this_phase;
  state.waiting |= lanes.active;
  if (lanes.active)
    lanes.wait(now);
}

/// The shared address in a lane's register, which is generic unless the instruction names a space.
u32 shared_address(warp& lanes, unsigned lane, slot where, ptx::space named) {
  const u64 address = lanes[where][lane];
  if (named == ptx::space::generic && space_of(address) != ptx::space::shared)
    lanes.fault(lane, concat("the address ", hex(address), " is not in shared memory"));
  return address;
}

void map_address(decoder& code) {
  const ptx::space named = take_space(code);
  code.take_type("u32 u64");
  code.emit_closure([named, result = code.result(), address = code.source(1),
                     rank = code.source(2)](warp& lanes) {
    const u64 window = window_of(ptx::space::shared) - window_of(named);
    for (const unsigned lane : lanes_of{lanes.active}) {
      const auto wanted = static_cast<u32>(lanes[rank][lane]);
      if (wanted >= lanes.owner.group.blocks.size())
        lanes.fault(lane, concat("the cluster has no block of rank ", wanted));
      const u64 offset = shared_address(lanes, lane, address, named);
      lanes[result][lane] =
          window + ((wanted + 1) << shared_rank_shift) + (offset & low_bits(shared_rank_shift));
    }
  });
}

void rank_of_address(decoder& code) {
  const ptx::space named = take_space(code);
  code.take_type("u32 u64");
  code.emit_closure([named, result = code.result(), address = code.source(1)](warp& lanes) {
    for (const unsigned lane : lanes_of{lanes.active}) {
      const u32 tag = shared_address(lanes, lane, address, named) >> shared_rank_shift;
      lanes[result][lane] = tag == 0 ? lanes.owner.rank : tag - 1;
    }
  });
}

} // namespace

void cluster_barrier(decoder& code) {
  const bool arrives = code.require_any("arrive wait") == "arrive";
  code.take_any(arrives ? "release relaxed" : "acquire");
  code.take("aligned");
  code.emit(arrives ? run_arrival : run_wait).finish = [](warp&, const step&) {};
}

void add_clusters(opcode_table& table) {
  table.insert({{"mapa", map_address}, {"getctarank", rank_of_address}});
}

} // namespace kiln::emulator
