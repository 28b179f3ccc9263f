// A kind of launch is a size class and the builds that the launch may take. Each kind has a
// contest.
//
// Finding all those builds costs too much for a short launch. So once a contest has found its
// launches short, the whole size class takes its first choice unmeasured. The work may depend on
// data, and the first choice on look-ups that short launches skip, so from time to time a
// *watch* times a few launches again. That is a contest with no builds but the first choice.
#include "src/cuda/tuner.hpp"

#include "src/cuda/driver.hpp"
#include "src/launch/settings.hpp"
#include "src/support/fail.hpp"

#include <algorithm>

namespace kiln::runtime::cuda {
namespace {

using state = core::tournament::state;

constexpr unsigned max_records_searched = 8;
constexpr unsigned max_contests_of_size = 8;

/// 13, 61, 253, 1021, and then always 4093 launches: odd, so as not to fall in step with a loop.
std::uint32_t longer_interval(std::uint32_t interval) {
  return std::min(std::max(interval, 1U) * 4 + 9, 4093U);
}

/// The list of a watch, whose one build is whichever the launch chooses first.
constexpr build_list watched = {.count = 0};

contest* find_contest(contest* head, const build_list& entered) {
  while (head && head->entered != entered)
    head = head->next;
  return head;
}

} // namespace

/// One launch on its way through the tuner.
class tuner::attempt {
public:
  attempt(const tuner& owner, const asked_launch& asked, bool is_short)
      : owner_(owner), asked_(asked),
        judge_(owner.general_, asked.description, asked.block, asked.stream, is_short),
        first_choice_(judge_.first_choice(asked.shape)) {}

  /// The general build always gets a place.
  build_list allowed_builds() {
    build_list list{{first_choice_}, 1};
    const std::size_t room = list.builds.size() - (first_choice_ ? 1 : 0);
    for (const loaded_variant& variant : owner_.general_.variants)
      if (&variant != first_choice_ && list.count < room && judge_.allows(variant, asked_.shape))
        list.builds[list.count++] = &variant;
    list.count += first_choice_ ? 1 : 0;
    return list;
  }

  status run_first_choice() {
    if (launch_settings::get().logs) [[unlikely]]
      log_first_choice("");
    return submit(owner_.general_, first_choice_, asked_);
  }

  status run_best(const contest* known) {
    const core::candidate best = known ? known->best() : core::candidate();
    if (best == core::candidate())
      return run_first_choice();
    const launch_shape shape = shape_for(*known, best).value_or(asked_.shape);
    if (launch_settings::get().logs) [[unlikely]]
      log(*known, best, shape, concat("; measured faster than ", known->describe({})));
    return submit_as(*known, best, shape);
  }

  /// `current` is abandoned if the driver refuses to time the launch.
  status run_trial(contest& current, core::candidate runs, stopwatch& watch) {
    const bool is_challenger = runs != core::candidate();
    const std::optional<launch_shape> shape = shape_for(current, runs);
    if (!shape)
      return run_best(&current);
    // The log must not come between the events.
    if (launch_settings::get().logs) [[unlikely]] {
      if (is_challenger)
        log(current, runs, *shape, "; on trial");
      else
        log_first_choice("; timed");
    }
    const bool has_started = watch.start(asked_.stream);
    const status code = submit_as(current, runs, *shape);
    // A launch that was refused has not run, and no experiment may be the cause of a failure.
    if (code != status::success && is_challenger)
      return run_first_choice();
    if (code != status::success || !has_started || !watch.stop(asked_.stream))
      current.abandon();
    return code;
  }

private:
  const loaded_variant* build_of(const contest& known, core::candidate which) const {
    return which.build == 0 ? first_choice_ : known.entered.builds[which.build];
  }

  /// The launch's kind says that the build suits its own block. Any other has to be checked.
  std::optional<launch_shape> shape_for(const contest& known, core::candidate which) {
    if (which.block == 0)
      return asked_.shape;
    if (known.is_width(which)) {
      const loaded_variant& build = *build_of(known, which);
      const bool fits = build.check.extents_for(asked_.shape, which.block).block_threads() <=
                        build.code->limits.max_threads;
      return fits ? std::optional(asked_.shape) : std::nullopt;
    }
    if (which.block > known.other_blocks.size())
      return std::nullopt;
    const std::optional<core::launch_extents> changed =
        owner_.block_change_.apply(asked_.block, asked_.shape, known.other_blocks[which.block - 1]);
    if (!changed)
      return std::nullopt;
    const launch_shape shape{*changed, asked_.shape.shared_bytes};
    const loaded_variant* const build = build_of(known, which);
    return !build || judge_.allows(*build, shape) ? std::optional(shape) : std::nullopt;
  }

  status submit_as(const contest& known, core::candidate which, const launch_shape& shape) const {
    return submit(owner_.general_, build_of(known, which),
                  {asked_.description, shape, asked_.stream, asked_.is_captured, asked_.block},
                  known.is_width(which) ? which.block : 0);
  }

  void log(const contest& known, core::candidate which, const launch_shape& shape,
           const std::string& note) const {
    log_launch(asked_.description, shape, describe_build(build_of(known, which)) + note);
  }
  void log_first_choice(const char* note) {
    log_launch(asked_.description, asked_.shape,
               explain_first_choice(owner_.general_, asked_.description, judge_, asked_.shape) +
                   note);
  }

  const tuner& owner_;
  const asked_launch& asked_;
  variant_judge judge_;
  const loaded_variant* first_choice_;
};

tuner::tuner(const function& general, const core::kernel& description)
    : short_launches(description), general_(general), ignores_block_(description.ignores_block),
      classifier_(description), block_change_(description), events_(*general.where) {}

size_record* tuner::find_or_add(std::uint64_t key) {
  for (unsigned step = 0; step < max_records_searched; ++step) {
    size_record& each = records_[(home_of(key) + step) % records_.size()];
    std::uint64_t found = each.key_.load(std::memory_order_relaxed);
    if ((found == 0 && each.key_.compare_exchange_strong(found, key)) || found == key)
      return &each;
  }
  return nullptr;
}

status tuner::launch(size_record& size, const launch_request& request, const asked_launch& asked) {
  const bool is_short = size.is_short_.load(std::memory_order_relaxed);
  attempt one(*this, asked, is_short);
  const build_list entered = is_short ? watched : one.allowed_builds();
  contest* current = find_contest(size.contests_.load(std::memory_order_acquire), entered);
  if (current && current->is_over())
    return one.run_best(current);

  // The thread that has the lock may be held up in the driver for as long as a kernel runs.
  std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || is_short != size.is_short_.load(std::memory_order_relaxed))
    return one.run_best(current);
  if (!current)
    current = add_contest(size, entered, asked, !is_short && may_change_block(request));
  if (!current || current->is_over())
    return one.run_best(current);

  // Without this, a question about an event would break a capture in any thread.
  const relaxed_capture relaxed;
  current->collect(launch_settings::get().logs && !is_short ? &asked.description.name : nullptr);
  contest::turn turn{current->best(), nullptr};
  if (!current->is_over() && is_outside_capture(asked.stream.native_handle()))
    turn = current->take_turn(events_);
  if (!turn.watch) {
    if (current->is_over())
      draw_conclusions(size, *current, asked.description);
    lock.unlock();
    return one.run_best(current);
  }
  const status code = one.run_trial(*current, turn.runs, *turn.watch);
  if (current->is_over())
    draw_conclusions(size, *current, asked.description);
  return code;
}

[[gnu::cold]] contest* tuner::add_contest(size_record& size, const build_list& entered,
                                          const asked_launch& asked, bool may_change_block) {
  contest* const head = size.contests_.load(std::memory_order_relaxed);
  if (contest* const added_meanwhile = find_contest(head, entered))
    return added_meanwhile;
  if (entered != watched && size.contest_count_ >= max_contests_of_size)
    return nullptr;

  std::vector<core::block_extents> blocks;
  if (may_change_block) {
    blocks = core::other_blocks(asked.shape, most_threads(asked.description, general_.limits),
                                general_.where->gpu.properties.multiprocessors);
    std::erase_if(blocks, [&](const core::block_extents& each) {
      return !block_change_.apply(asked.block, asked.shape, each);
    });
    blocks.resize(std::min(blocks.size(), entered.builds.size() - entered.count));
  }
  contest& added = contests_.emplace_front(entered, std::move(blocks), head);
  ++size.contest_count_;
  size.contests_.store(&added, std::memory_order_release);
  return &added;
}

void tuner::draw_conclusions(size_record& size, contest& ended, const core::kernel& description) {
  const auto log = [&](const auto&... parts) {
    if (launch_settings::get().logs) [[unlikely]]
      log_tuning(description.name, concat(parts...));
  };
  const auto pass_as_short = [&] {
    size.interval_ = longer_interval(size.interval_);
    size.is_short_.store(true, std::memory_order_relaxed);
    size.short_launches_left_.store(size.interval_, std::memory_order_relaxed);
  };
  contest* const head = size.contests_.load(std::memory_order_relaxed);

  if (ended.entered == watched) {
    const bool is_long = ended.progress() == state::settled;
    ended.restart();
    if (!is_long)
      return pass_as_short();
    log("its launches have become long enough to measure");
    size.was_long_ = true;
    size.is_short_.store(false, std::memory_order_relaxed);
    for (contest* each = head; each; each = each->next)
      if (each->progress() == state::found_short)
        each->restart();
    return;
  }

  if (ended.progress() == state::abandoned)
    return log("a launch could not be timed, so it keeps ", ended.describe(ended.best()));
  if (ended.progress() == state::settled)
    return log("chose ", ended.describe(ended.best()));
  log("its launches are too short to measure");
  const loaded_variant* const first_choice = ended.entered.builds[0];
  bool needs_checks =
      size.was_long_ && first_choice && first_choice->check.facts().compares_pointers();
  for (const contest* each = head; each; each = each->next)
    needs_checks |= each->progress() == state::settled;
  if (!needs_checks)
    pass_as_short();
}

} // namespace kiln::runtime::cuda
