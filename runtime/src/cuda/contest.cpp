#include "src/cuda/contest.hpp"

#include "src/launch/settings.hpp"
#include "src/support/fail.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::runtime::cuda {
namespace {

std::string describe_time(double microseconds) {
  if (microseconds == core::tournament::never)
    return "could not be launched";
  const long long tenths = std::llround(microseconds * 10);
  return concat("took ", tenths / 10, ".", tenths % 10, " us");
}

bool has_widths(const loaded_variant* build) {
  return build && build->description->any_block && !build->description->interleaves;
}

} // namespace

contest::contest(const build_list& entered, std::vector<core::block_extents> other_blocks,
                 contest* next)
    : entered(entered), other_blocks(std::move(other_blocks)), next(next),
      tournament_(fresh_tournament()) {}

core::tournament contest::fresh_tournament() const {
  std::size_t blocks = 1 + other_blocks.size();
  if (std::any_of(entered.builds.begin(), entered.builds.begin() + entered.count, has_widths))
    blocks = std::clamp(1 + entered.builds.size() - entered.count, blocks,
                        std::max(blocks, core::block_width_count));
  return {std::max(entered.count, 1U), static_cast<unsigned>(blocks)};
}

bool contest::is_width(core::candidate which) const {
  return has_widths(entered.builds[which.build]) && which.block < core::block_width_count;
}

contest::turn contest::take_turn(event_store& events) {
  const auto [runs, is_timed] = tournament_.next();
  if (!is_timed)
    return {runs, nullptr};
  awaited_time& added = awaited_[taken_++ % awaited_.size()];
  added.runs = runs;
  return {runs, &added.watch.emplace(events)};
}

void contest::collect(const std::string* name) {
  while (read_ != taken_ && progress() == core::tournament::state::open) {
    awaited_time& earliest = awaited_[read_ % awaited_.size()];
    double time = core::tournament::never;
    const status code = earliest.watch->read(time);
    if (code == status::not_ready)
      break;
    if (code != status::success)
      return abandon();
    earliest.watch.reset();
    ++read_;
    if (name)
      log_tuning(*name, concat(describe(earliest.runs), " ", describe_time(time)));
    tournament_.report(time);
  }
  publish();
}

void contest::abandon() {
  tournament_.abandon();
  publish();
}

void contest::restart() {
  tournament_ = fresh_tournament();
  publish();
}

void contest::publish() {
  const bool has_ended = progress() != core::tournament::state::open;
  for (; has_ended && read_ != taken_; ++read_)
    awaited_[read_ % awaited_.size()].watch.reset();
  best_.store(tournament_.best(), std::memory_order_relaxed);
  is_over_.store(has_ended, std::memory_order_relaxed);
}

[[gnu::cold]] std::string contest::describe(core::candidate which) const {
  const loaded_variant* const variant = entered.builds[which.build];
  std::string build = variant ? variant->description->name : "general";
  if (which.block == 0)
    return build;
  if (is_width(which))
    return concat(build, " in blocks ", core::block_width(*variant->description, which.block),
                  " wide");
  if (which.block > other_blocks.size())
    return build + " in other blocks";
  const auto& [x, y, z] = other_blocks[which.block - 1];
  return concat(build, " in blocks of ", dims{x, y, z});
}

} // namespace kiln::runtime::cuda
