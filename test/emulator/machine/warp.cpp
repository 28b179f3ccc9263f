// Which of a warp's strands runs, and for how long.
#include "emulator/machine/warp.hpp"

#include "emulator/machine/block.hpp"
#include "emulator/machine/grid.hpp"
#include "emulator/machine/in_flight.hpp"
#include "emulator/ptx/lexer.hpp"

#include <algorithm>
#include <utility>

namespace kiln::emulator {
namespace {

/// A strand yields after this many turns of loops, or after a few turns that polled.
constexpr unsigned turns_before_yield = 1 << 14;
constexpr unsigned cost_of_polling = turns_before_yield / 4;
constexpr unsigned failed_waits_before_fault = 1 << 16;

lane_mask lanes_where(const row& predicate) {
  lane_mask set = 0;
#pragma omp simd reduction(| : set)
  for (unsigned lane = 0; lane < warp_size; ++lane)
    set |= static_cast<lane_mask>(predicate[lane] & 1) << lane;
  return set;
}

std::string coordinates(const dimensions& at) {
  return concat("(", at[0], ", ", at[1], ", ", at[2], ")");
}

} // namespace

warp::warp(block& owner, unsigned index) : owner(owner), index(index) {
  for (unsigned lane = 0; lane < warp_size; ++lane)
    thread_index[lane] = split_index(index * warp_size + lane, owner.owner.shape.block);
}

warp::~warp() = default;

void warp::start(lane_mask lanes) {
  alive_ = lanes;
  at_cluster_barrier = {};
  stack.clear();
  function& entry = owner.owner.code.entry;
  step_ = entry.steps.data();
  others_ = {{&push_frame(entry, lanes), step_, lanes}};
}

progress warp::run() {
  yielded_as_ = progress::blocked;
  for (strand& each : others_)
    each.has_yielded = false;
  patience_ = turns_before_yield;
  while (pick_strand()) {
    run_strand();
    if (current_.lanes)
      others_.push_back(current_);
    if (meeting_)
      complete_meetings();
    owner.complete_barriers();
  }
  if (!alive_)
    return progress::finished;
  return std::ranges::all_of(others_, &strand::is_waiting) ? progress::blocked : yielded_as_;
}

/// The deepest call goes first and then the lowest rank, so that the others wait where it will
/// come.
bool warp::pick_strand() {
  const strand* best = nullptr;
  for (const strand& each : others_) {
    if (each.is_waiting || each.has_yielded)
      continue;
    if (!best || each.call->depth > best->call->depth ||
        (each.call->depth == best->call->depth && each.next->rank < best->next->rank))
      best = &each;
  }
  if (!best)
    return false;
  current_ = *best;
  std::erase_if(others_, [&](const strand& each) {
    const bool joins = each.next == current_.next && each.call == current_.call && !each.is_waiting;
    current_.lanes |= joins ? each.lanes : 0;
    return joins;
  });
  return true;
}

void warp::select(const frame& call) {
  running_ = call.code;
  banks_[0] = call.registers.get();
  banks_[1] = call.code->constants.data();
}

void warp::run_strand() {
  select(*current_.call);
  must_pick_ = false;
  u64 steps = 0;
  do {
    ++steps;
    const step& now = *(step_ = current_.next++);
    active = current_.lanes;
    if (now.is_guarded)
      active &= lanes_where((*this)[now.guard]) ^ (now.is_guard_negated ? all_lanes : 0);
    if (active)
      now.run(*this, now);
  } while (!must_pick_ && !(current_.next->is_label && !others_.empty()));
  owner.owner.work.steps += steps;
}

void warp::split(strand rest) {
  current_.lanes &= ~rest.lanes;
  others_.push_back(rest);
  must_pick_ = true;
}

void warp::jump(lane_mask lanes, u32 target) {
  const step* const next = &running().steps[target];
  const bool yields = next <= step_ && is_out_of_patience();
  if (lanes == current_.lanes && !yields)
    current_.next = next;
  else
    split({.call = current_.call, .next = next, .lanes = lanes, .has_yielded = yields});
}

/// Counts one turn of a loop.
bool warp::is_out_of_patience() {
  const bool has_polled = std::exchange(has_polled_, false);
  patience_ -= std::min(patience_, has_polled ? cost_of_polling : 1);
  if (patience_ > 0)
    return false;
  patience_ = turns_before_yield;
  yielded_as_ = std::max(yielded_as_, has_polled ? progress::spinning : progress::running);
  return true;
}

void warp::note_polling() {
  has_polled_ = true;
  owner.group.failed_waits = 0;
}

void warp::note_failed_wait() {
  has_polled_ = true;
  if (++owner.group.failed_waits == failed_waits_before_fault)
    fault(*lanes_of{active}, "the mbarrier's phase cannot complete: it lacks arrivals or bytes");
}

work_in_flight& warp::in_flight() {
  if (!in_flight_)
    in_flight_ = std::make_unique<work_in_flight>();
  return *in_flight_;
}

void warp::finish_work_in_flight() {
  if (in_flight_)
    std::exchange(in_flight_, nullptr)->finish(*this);
}

void warp::wait(const step& at) {
  split({.call = current_.call, .next = &at + 1, .lanes = active, .is_waiting = true});
}

void warp::release(lane_mask lanes) {
  for (std::size_t i = 0, count = others_.size(); i < count; ++i) {
    strand freed = others_[i];
    if (!freed.is_waiting || !(freed.lanes & lanes))
      continue;
    if (freed.lanes & ~lanes)
      others_.emplace_back(freed).lanes &= ~lanes;
    freed.lanes &= lanes;
    freed.is_waiting = false;
    others_[i] = freed;
    select(*freed.call);
    active = freed.lanes;
    step_ = freed.next - 1;
    step_->finish(*this, *step_);
  }
}

void warp::meet(const step& at, const row& members, const row& offer) {
  bool is_complete = true;
  for (const unsigned lane : lanes_of{active}) {
    members_[lane] = static_cast<lane_mask>(members[lane]);
    if (!(members_[lane] >> lane & 1))
      fault(lane, concat("the thread is not in its own member mask, ", hex(members_[lane])));
    is_complete &= (members_[lane] & alive_) == active;
    offers[lane] = offer[lane];
    purposes_[lane] = at.finish;
  }
  if (is_complete) {
    met = active;
    return at.finish(*this, at);
  }
  meeting_ |= active;
  wait(at);
}

void warp::complete_meetings() {
  for (lane_mask left = meeting_; left;) {
    const unsigned first = std::countr_zero(left);
    met = 0;
    for (const unsigned lane : lanes_of{left})
      if (members_[lane] == members_[first] && purposes_[lane] == purposes_[first])
        met |= 1U << lane;
    left &= ~met;
    if (met == (members_[first] & alive_)) {
      meeting_ &= ~met;
      release(met);
    }
  }
}

void warp::fault(unsigned lane, const std::string& what) const {
  const function& entry = owner.owner.code.entry;
  const ptx::source_line line(entry.owner.text(), step_->source);
  stop(concat("kernel '", entry.syntax.name, "', PTX line ", line.number, ", block ",
              coordinates(owner.index), ", thread ", coordinates(thread_index[lane]), ": ", what,
              line.quoted));
}

void warp::report_deadlock() {
  const strand& stuck = others_.front();
  step_ = stuck.next - 1;
  fault(std::countr_zero(stuck.lanes),
        "the barrier cannot complete, because every thread of the block that is left is waiting");
}

} // namespace kiln::emulator
