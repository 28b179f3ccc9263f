// Barriers, and the instructions in which a warp's lanes exchange values.
#include "emulator/instructions/families.hpp"
#include "emulator/instructions/lanewise.hpp"
#include "emulator/machine/block.hpp"
#include "emulator/machine/chance.hpp"

#include <algorithm>

namespace kiln::emulator {
namespace {

/// The operands of a step at which lanes meet.
enum role : u8 { value_out, flag_out, members_in, offer_in, lane_in, bounds_in };

void run_meeting(warp& lanes, const step& now) {
  lanes.meet(now, lanes[now.operands[members_in]], lanes[now.operands[offer_in]]);
}

/// The member mask is the last operand.
step& emit_meeting(decoder& code, handler finish, std::size_t mask_index, slot offer) {
  code.require_any("sync");
  const auto [value, flag] =
      mask_index == 0 ? std::pair(code.temporary(), std::optional<slot>()) : code.result_pair();
  step& added = code.emit(run_meeting,
                          {value, flag ? *flag : code.temporary(), code.source(mask_index), offer});
  added.finish = finish;
  return added;
}

void write_to_all(warp& lanes, slot where, u64 value) {
  for (const unsigned lane : lanes_of{lanes.active})
    lanes[where][lane] = value;
}

lane_mask lanes_offering(const warp& lanes, u64 value, u64 mask) {
  lane_mask found = 0;
  for (const unsigned lane : lanes_of{lanes.met})
    found |= lane_mask{((lanes.offers[lane] ^ value) & mask) == 0} << lane;
  return found;
}

enum class direction : u8 { up, down, butterfly, index };

template <direction Mode>
void finish_shuffle(warp& lanes, const step& now) {
  const row& chosen = lanes[now.operands[lane_in]];
  const row& bounds = lanes[now.operands[bounds_in]];
  for (const int lane : lanes_of{lanes.active}) {
    const int given = chosen[lane] & 31;
    const int segment = bounds[lane] >> 8 & 31;
    const int limit = (lane & segment) | (bounds[lane] & 31 & ~segment);
    const int wanted = Mode == direction::up          ? lane - given
                       : Mode == direction::down      ? lane + given
                       : Mode == direction::butterfly ? lane ^ given
                                                      : (lane & segment) | (given & ~segment);
    const bool is_in_range = Mode == direction::up ? wanted >= limit : wanted <= limit;
    const int from = is_in_range ? wanted : lane;
    // What comes from a lane that does not take part is undefined.
    lanes[now.operands[value_out]][lane] =
        lanes.met >> from & 1 ? lanes.offers[from] : random_below(~u64{0});
    lanes[now.operands[flag_out]][lane] = is_in_range;
  }
}

void shuffle(decoder& code) {
  code.take_type("b32");
  const std::string_view mode = code.require_any("up down bfly idx");
  const handler finish = mode == "up"     ? finish_shuffle<direction::up>
                         : mode == "down" ? finish_shuffle<direction::down>
                         : mode == "bfly" ? finish_shuffle<direction::butterfly>
                                          : finish_shuffle<direction::index>;
  const slot lane = code.source(2);
  const slot bounds = code.source(3);
  step& added = emit_meeting(code, finish, 4, code.source(1));
  added.operands[lane_in] = lane;
  added.operands[bounds_in] = bounds;
}

template <class Decide>
handler poll(Decide) {
  return [](warp& lanes, const step& now) {
    write_to_all(lanes, now.operands[value_out], Decide()(lanes_offering(lanes, 1, 1), lanes.met));
  };
}

void vote(decoder& code) {
  const std::string_view mode = code.require_any("all any uni ballot");
  code.take_type(mode == "ballot" ? "b32" : "pred");
  const handler finish =
      mode == "all"   ? poll([](lane_mask ayes, lane_mask all) { return ayes == all; })
      : mode == "any" ? poll([](lane_mask ayes, lane_mask) { return ayes != 0; })
      : mode == "uni" ? poll([](lane_mask ayes, lane_mask all) { return !ayes || ayes == all; })
                      : poll([](lane_mask ayes, lane_mask) { return ayes; });
  emit_meeting(code, finish, 2, code.source(1, *ptx::find_type("pred")));
}

template <bool NeedsAll, unsigned Bits>
void finish_match(warp& lanes, const step& now) {
  for (const unsigned lane : lanes_of{lanes.active}) {
    const lane_mask same = lanes_offering(lanes, lanes.offers[lane], low_bits(Bits));
    lanes[now.operands[value_out]][lane] = NeedsAll && same != lanes.met ? 0 : same;
    lanes[now.operands[flag_out]][lane] = same == lanes.met;
  }
}

void match(decoder& code) {
  constexpr handler forms[2][2] = {{finish_match<false, 32>, finish_match<false, 64>},
                                   {finish_match<true, 32>, finish_match<true, 64>}};
  const bool needs_all = code.require_any("any all") == "all";
  emit_meeting(code, forms[needs_all][code.take_type("b32 b64").bits == 64], 2, code.source(1));
}

template <class T, class Combine>
handler fold(Combine) {
  return [](warp& lanes, const step& now) {
    lanes_of rest{lanes.met};
    auto total = static_cast<T>(lanes.offers[*rest]);
    ++rest;
    for (const unsigned lane : rest)
      total = Combine()(total, static_cast<T>(lanes.offers[lane]));
    write_to_all(lanes, now.operands[value_out], total);
  };
}

void reduce(decoder& code) {
  const ptx::type type = code.take_type("u32 s32 b32");
  const std::string_view name = code.require_any(type == "b32" ? "and or xor" : "add min max");
  const auto ordered = [&]<class T>(T) {
    return name == "min" ? fold<T>([](T a, T b) { return std::min(a, b); })
                         : fold<T>([](T a, T b) { return std::max(a, b); });
  };
  const handler finish = name == "add"      ? fold<u32>(std::plus())
                         : name == "and"    ? fold<u32>(std::bit_and())
                         : name == "or"     ? fold<u32>(std::bit_or())
                         : name == "xor"    ? fold<u32>(std::bit_xor())
                         : type.is_signed() ? ordered(s32())
                                            : ordered(u32());
  emit_meeting(code, finish, 2, code.source(1));
}

void elect(decoder& code) {
  emit_meeting(
      code,
      [](warp& lanes, const step& now) {
        const unsigned leader = *lanes_of{lanes.met};
        write_to_all(lanes, now.operands[value_out], leader);
        for (const unsigned lane : lanes_of{lanes.active})
          lanes[now.operands[flag_out]][lane] = lane == leader;
      },
      1, code.constant(0));
}

/// Lanes offer the step and the call that they are in, since they must all be in the same.
void gather_whole_warp(warp& lanes, const step& now) {
  if (lanes.alive() != all_lanes)
    lanes.fault(*lanes_of{lanes.active}, "the instruction needs all 32 threads of the warp");
  row place;
  place.fill(reinterpret_cast<u64>(&now) * 3 ^ reinterpret_cast<u64>(&lanes[slot()]));
  lanes.meet(now, lanes[now.operands[0]], place);
}

void finish_for_whole_warp(warp& lanes, const step& now) {
  if (!(lanes.active & 1)) // Each strand that has waited comes here.
    return;
  if (const lane_mask strays = ~lanes_offering(lanes, lanes.offers[0], ~u64{0}))
    lanes.fault(*lanes_of{strays}, "the instruction is aligned, but the thread is at another");
  lanes.running().closures[now.detail](lanes);
}

void active_mask(decoder& code) {
  code.take_type("b32");
  code.emit(
      [](warp& lanes, const step& now) { write_to_all(lanes, now.operands[0], lanes.active); },
      {code.result()});
}

/// Operands: the result, the barrier, its count of threads, a vote. With no `finish`, nobody waits.
template <bool IsAligned>
void run_barrier(warp& lanes, const step& now) {
  const unsigned first = *lanes_of{lanes.active};
  const auto barrier = static_cast<u32>(lanes[now.operands[1]][first]);
  const auto threads = static_cast<u32>(lanes[now.operands[2]][first]);
  if (barrier >= block::barrier_count || threads % warp_size != 0)
    lanes.fault(first, concat("there is no barrier ", barrier, " for ", threads, " threads"));
  unsigned votes = 0;
  for (const unsigned lane : lanes_of{lanes.active})
    votes += lanes[now.operands[3]][lane] & 1;
  lanes.owner.arrive(lanes,
                     {barrier, threads, votes, now.finish != nullptr, IsAligned ? &now : nullptr});
  if (now.finish)
    lanes.wait(now);
}

template <class Decide>
handler count_votes(Decide) {
  return [](warp& lanes, const step& now) {
    write_to_all(lanes, now.operands[0], Decide()(lanes.owner.completed));
  };
}

handler take_barrier_vote(decoder& code) {
  const std::string_view mode = code.require_any("popc and or");
  code.take_type(mode == "popc" ? "u32" : "pred");
  return mode == "popc"  ? count_votes([](block::tally all) { return all.votes; })
         : mode == "and" ? count_votes([](block::tally all) { return all.votes == all.threads; })
                         : count_votes([](block::tally all) { return all.votes != 0; });
}

void barrier(decoder& code) {
  constexpr handler go_on = [](warp&, const step&) {};
  if (code.opcode() == "bar" && code.take("warp")) {
    emit_meeting(code, go_on, 0, code.constant(0));
    return;
  }
  if (code.opcode() == "barrier" && code.take("cluster"))
    return cluster_barrier(code);
  code.take("cta");
  const bool is_aligned = code.opcode() == "bar" || code.take("aligned");
  const std::string_view mode = code.require_any("sync arrive red");
  const bool has_vote = mode == "red";
  const bool has_count = code.operand_count() > (has_vote ? 3 : 1);
  const handler finish = has_vote ? take_barrier_vote(code) : mode == "sync" ? go_on : nullptr;
  const slot zero = code.constant(0);
  // An H200 gives a vote's result to only one of two instructions, so it counts as aligned.
  code.emit(is_aligned || has_vote ? run_barrier<true> : run_barrier<false>,
            {has_vote ? code.result() : zero, code.source(has_vote),
             has_count ? code.source(has_vote + 1) : zero,
             has_vote ? code.source(2 + has_count, *ptx::find_type("pred")) : zero})
      .finish = finish;
}

} // namespace

void emit_for_whole_warp(decoder& code, closure run) {
  code.require_any("sync");
  code.require_any("aligned");
  code.emit_closure(std::move(run));
  step& added = code.last_step();
  added.run = gather_whole_warp;
  added.finish = finish_for_whole_warp;
  added.operands[0] = code.constant(all_lanes);
}

void add_collectives(opcode_table& table) {
  table.insert({{"shfl", shuffle},
                {"vote", vote},
                {"match", match},
                {"redux", reduce},
                {"elect", elect},
                {"activemask", active_mask},
                {"bar", barrier},
                {"barrier", barrier}});
}

} // namespace kiln::emulator
