// The emulator makes every variant slower than the general build, and the runtime finds that out.
// Only the symbol of a variant ends in a plain name.
// REQUIRES: emulator
// DEFINE: %{slowed} = env LD_LIBRARY_PATH=%emulator KILN_DEVICE=cuda KILN_LOG=launch \
// DEFINE:   KILN_EMULATOR_SLOW='*[a-z0-9]E' KILN_VARIANTS= KILN_TUNING=
// RUN: %kiln -O2 %s %link -o %t
// RUN: %{slowed} %t
// RUN: %{slowed} KILN_TUNING=off %t fixed
// RUN: %{slowed} KILN_VARIANTS=eager %t fixed
// RUN: %{slowed} KILN_VARIANTS=off %t fixed
// RUN: %{slowed} %t forced
#include "Inputs/counting.hpp"

#include <kiln/detail/variant_probe.hpp>

#include <atomic>
#include <thread>

template <class Action>
static double time_of(Action action) {
  kiln::event start, stop;
  start.record();
  log_of(action);
  stop.record();
  return kiln::elapsed_ms(start, stop);
}

static void slow_favourite_loses() {
  counter work;
  const double first = time_of([&] { work.launch(1); });
  const std::string trials = work.log_of_launches(30);
  CHECK_EQ(occurrences(trials, "): general; on trial") > 0, true);
  CHECK_EQ(occurrences(trials, "kiln: tuning count_up: general took ") > 0, true);
  CHECK_EQ(occurrences(trials, "kiln: tuning count_up: chose general\n"), 1);
  const std::string settled = work.log_of_launches(5);
  CHECK_EQ(occurrences(settled, general_won), 5);
  CHECK_EQ(occurrences(settled, "\n"), 5);
  CHECK(time_of([&] { work.launch(1); }) < first / 1.5);
}

/// What won for one layout says nothing of whether it is right for another.
static void other_facts_make_another_kind() {
  auto values = kiln::zeros<int>(1 << 16);
  const kiln::view<int> every_other = kiln::device_view(values.data(), {1 << 15}, {2});
  const std::string log =
      log_of([&] { kiln::launch(count_up, kiln::over(1 << 15).with_block(256), every_other); });
  CHECK_EQ(occurrences(log, "measured"), 0);
  const std::vector<int> result = kiln::to_host(values);
  CHECK(result[0] == 1 && result[1] == 0 && result[65534] == 1);
}

static void short_launches_are_left_alone() {
  counter work(64);
  const std::string log = work.log_of_launches(400);
  CHECK_EQ(occurrences(log, "too short to measure"), 1);
  CHECK_EQ(occurrences(log, "on trial"), 0);
  CHECK_EQ(occurrences(log, "; timed"), 12);
}

/// A short launch takes its last choice again only if nothing that decides it has changed.
static void short_launches_follow_their_arguments() {
  auto values = kiln::zeros<int>(128);
  for (int round = 0; round < 100; ++round)
    log_of([&] {
      for (const kiln::index_t stride : {1, 1, 2})
        kiln::launch(count_up, {1, 64}, kiln::device_view(values.data(), {64}, {stride}));
    });
  const std::vector<int> result = kiln::to_host(values);
  CHECK_EQ((std::vector{result[0], result[1], result[64], result[65]}),
           (std::vector{300, 200, 100, 0}));
}

[[kiln::kernel]] void repeat(kiln::view<unsigned> y, const int* times) {
  unsigned value = y(kiln::grid());
  for (int count = *times; count > 0; --count)
    value = value * value + 1;
  y(kiln::grid()) = value;
}

static void short_launches_may_grow_long() {
  auto values = kiln::zeros<unsigned>(64);
  const auto run = [&](int times, int launches) {
    const auto on_device = kiln::to_device({times});
    return log_of([&] {
      for (; launches > 0; --launches)
        kiln::launch(repeat, {2, 32}, values, on_device.data());
    });
  };
  CHECK_EQ(occurrences(run(1, 10), "too short to measure"), 1);
  const std::string log = run(3000, 45);
  CHECK_EQ(occurrences(log, "long enough to measure"), 1);
  CHECK_EQ(occurrences(log, "chose general"), 1);
}

[[kiln::kernel]] void wait_for_host(int* flag) {
  while (std::atomic_ref(*flag).load() == 0) {
  }
}

/// No time arrives before the last launch.
static void backlog_runs_each_loser_once() {
  counter work(1 << 13);
  kiln::mapped_array<int> flag(1);
  log_of([&] { kiln::launch(wait_for_host, {1, 1}, flag.data()); });
  const std::string blind = work.log_of_launches(60);
  CHECK_EQ(occurrences(blind, " took "), 0);
  CHECK_EQ(occurrences(blind, "): general; on trial"), 1);
  CHECK(occurrences(blind, "on trial") <= 7);
  std::atomic_ref(*flag.data()).store(1);
  kiln::synchronize();
  CHECK_EQ(occurrences(work.log_of_launches(5), "): general"), 5);
}

static void threads_and_streams_share_a_kernel() {
  const std::string log = log_of([] {
    std::vector<std::jthread> threads;
    for (int count = 0; count < 4; ++count)
      threads.emplace_back([] {
        const kiln::stream own;
        counter(1 << 17).launch(10, own);
      });
    threads.clear();
    counter(1 << 17).launch(31);
  });
  CHECK_EQ(occurrences(log, "chose "), 1);
}

static void sizes_beyond_the_table_still_run() {
  auto values = kiln::zeros<int>(300);
  log_of([&] {
    for (int threads = 1; threads <= 300; ++threads)
      kiln::launch(count_up, {1, threads}, values);
  });
  const std::vector<int> result = kiln::to_host(values);
  for (int i = 0; i < 300; ++i)
    CHECK_EQ(result[i], 300 - i);
}

int main(int argc, char** argv) {
  if (argc > 1) {
    if (argv[1] == std::string_view("forced"))
      kiln::detail::force_variant("contiguous");
    counter work;
    const std::string first = work.log_of_launches(1);
    CHECK_EQ(occurrences(work.log_of_launches(12), first), 12);
    return 0;
  }
  slow_favourite_loses();
  other_facts_make_another_kind();
  short_launches_are_left_alone();
  short_launches_follow_their_arguments();
  short_launches_may_grow_long();
  backlog_runs_each_loser_once();
  threads_and_streams_share_a_kernel();
  sizes_beyond_the_table_still_run();
}
