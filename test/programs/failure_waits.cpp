// Who hears of a kernel's failure, and when.
//
// RUN: %kiln -O2 %s %link -ldl -o %t && %run %t
// RUN: env KILN_DEVICE=cpu %t unreported 2>&1 | FileCheck %s
// CHECK: kiln: no wait reported this: kernel 'expect_positive' failed at {{.*}}failure_waits.cpp
#include <kiln/kiln.hpp>

#include "check.hpp"
#include "driver.hpp"

#include <cassert>
#include <thread>

[[kiln::kernel]] void expect_positive(int n) { assert(n > 0); }

[[kiln::kernel]] void copy_positive(kiln::view<const int> from, kiln::view<int> to) {
  assert(from(kiln::grid()) > 0);
  to(kiln::grid()) = from(kiln::grid());
}

// Part of a warp, and a whole one, never reach the barriers.
[[kiln::kernel]] void leave_early(kiln::view<int> out) {
  [[kiln::shared]] static int last;
  const kiln::index_t t = kiln::thread_idx().x;
  assert(t >= 40);
  if (t == 95)
    last = 5;
  kiln::syncthreads();
  out(kiln::grid()) = last;
  kiln::syncthreads();
}

[[kiln::kernel]] void leave_warp(kiln::view<int> out) {
  assert(kiln::grid() % 32 != 31);
  out(kiln::grid()) = kiln::shfl_sync(~0U, 7, 0) + kiln::all_sync(~0U, true);
}

namespace {

constexpr char report[] = "assertion 'n > 0' failed";

void fail_on(kiln::stream_ref on = {}) { kiln::launch(expect_positive, kiln::over(1).on(on), 0); }

template <class Wait>
void reports_once(kiln::stream_ref on, Wait wait) {
  fail_on(on);
  kiln::launch(expect_positive, kiln::over(1).on(on), 1);
  CHECK_THROWS(wait(), report);
  wait();
  kiln::synchronize();
}

void every_wait_reports() {
  auto a = kiln::zeros<int>(4);
  auto b = kiln::zeros<int>(4);
  const kiln::stream s;
  kiln::event e;
  reports_once({}, [] { kiln::synchronize(); });
  reports_once(s, [] { kiln::synchronize(); });
  reports_once({}, [&] { kiln::to_host(a); });
  reports_once({}, [&] { kiln::copy(a, b); });
  reports_once(s, [&] { kiln::to_host(a, s); });
  reports_once(s, [&] { s.synchronize(); });
  reports_once(s, [&] {
    while (!s.is_done()) {
    }
  });
  reports_once(s, [&] {
    e.record(s);
    e.synchronize();
  });
  reports_once(s, [&] {
    e.record(s);
    while (!e.is_done()) {
    }
  });

  std::vector<int> from = {1, 0};
  std::vector<int> to(2);
  CHECK_THROWS(kiln::launch(copy_positive, {.grid = 1, .block = 2}, kiln::in(from), kiln::out(to)),
               "copy_positive", "thread (1, 0, 0)");

  fail_on();
  try {
    kiln::synchronize();
    CHECK(false);
  } catch (const kiln::error& error) {
    CHECK(error.kind() == kiln::error_kind::kernel_failed);
  }
}

void others_do_not_hang() {
  auto out = kiln::zeros<int>(2 * 96);
  kiln::launch(leave_early, {.grid = 2, .block = 96}, out);
  CHECK_THROWS(kiln::synchronize(), "t >= 40");
  const std::vector<int> seen = kiln::to_host(out);
  for (int i = 0; i < 2 * 96; ++i)
    CHECK_EQ(seen[i], i % 96 < 40 ? 0 : 5);

  kiln::launch(leave_warp, {.grid = 1, .block = 64}, out);
  CHECK_THROWS(kiln::synchronize(), "% 32 != 31");
  CHECK_EQ(kiln::to_host(out)[62], 8);

  kiln::parallel_for(1 << 20, [](kiln::index_t i) { assert(i < 0); });
  CHECK_THROWS(kiln::synchronize(), "kernel 'kiln::parallel_for in others_do_not_hang at ",
               "i < 0");
  kiln::synchronize();
}

void each_thread_hears_of_its_own() {
  const auto work = [](int id) {
    const kiln::stream own;
    for (int round = 0; round < 50; ++round) {
      const bool fails = (round + id) % 3 == 0;
      kiln::launch(expect_positive, kiln::over(64).on(own), fails ? 0 : 1);
      if (fails)
        CHECK_THROWS(own.synchronize(), report);
      else
        own.synchronize();
    }
  };
  std::vector<std::jthread> threads;
  for (int id = 0; id < 6; ++id)
    threads.emplace_back(work, id);
}

void no_thread_hides_one_from_another() {
  std::thread([] { fail_on(); }).join();
  CHECK_THROWS(kiln::synchronize(), report);
  kiln::synchronize();

  fail_on();
  std::thread([] {
    CHECK_THROWS(kiln::synchronize(), report);
    kiln::synchronize();
  }).join();
  CHECK_THROWS(kiln::synchronize(), report);
  kiln::synchronize();
}

/// The first launch of all is captured, so loading happens during the capture too.
void graphs_report_each_replay() {
  const kiln::stream captured;
  const kiln::stream replayed;
  void* graph = nullptr;
  void* runnable = nullptr;
  CHECK_EQ(check::cu("cuStreamBeginCapture", captured.native_handle(), 0), 0);
  fail_on(captured);
  CHECK_EQ(check::cu("cuStreamEndCapture", captured.native_handle(), &graph), 0);
  CHECK_EQ(check::cu("cuGraphInstantiateWithFlags", &runnable, graph, 0ULL), 0);
  kiln::synchronize();
  for (int replay = 0; replay < 2; ++replay) {
    CHECK_EQ(check::cu("cuGraphLaunch", runnable, replayed.native_handle()), 0);
    CHECK_THROWS(replayed.synchronize(), report);
  }
}

} // namespace

int main(int count, char** /*arguments*/) {
  if (count > 1) {
    fail_on();
    return 0;
  }
  if (kiln::current_backend() == kiln::backend_kind::cuda)
    graphs_report_each_replay();
  every_wait_reports();
  others_do_not_hang();
  each_thread_hears_of_its_own();
  no_thread_hides_one_from_another();
}
