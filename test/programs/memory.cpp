// Arrays, copies, host arguments, streams and events.
// RUN: %kiln -O1 -Wall -Wextra -Werror %s %link -o %t && %run %t
#include <kiln/kiln.hpp>

#include "check.hpp"

#include <array>
#include <list>
#include <thread>

using kiln::index_t;
using ints = std::vector<int>;

[[kiln::kernel]] void add(kiln::view<const int> from, kiln::view<int> to) {
  if (const index_t i = kiln::grid(); i < to.size())
    to(i) += from(i);
}

/// Takes long enough for a missing wait to show on a GPU.
[[kiln::kernel]] void count_slowly(kiln::view<int> counter, int steps) {
  volatile int& value = counter(0);
  for (int step = 0; step < steps; ++step)
    value = value + 1;
}
constexpr int slow_steps = 20'000;

static void arrays() {
  CHECK_EQ(kiln::to_host(kiln::zeros<int>(2, 2)), ints(4));
  CHECK_EQ(kiln::to_host(kiln::to_device(std::list{1, 2, 3})), ints{1, 2, 3});
  CHECK_EQ(kiln::to_host(kiln::to_device(std::vector{true, false})), std::vector{true, false});

  kiln::device_array<int> flat = kiln::to_device({0, 1, 2, 3, 4, 5});
  CHECK_THROWS(std::move(flat).reshaped(4, 2), "6 elements", "(4, 2)");
  // NOLINTNEXTLINE(bugprone-use-after-move): a refused shape leaves the array as it was
  const kiln::device_array<int, 2> table = std::move(flat).reshaped(2, 3);
  CHECK_EQ(kiln::to_host(table.view().transposed()), ints{0, 3, 1, 4, 2, 5});
  CHECK_EQ(kiln::to_host(table.view().slice(1, kiln::range{2, -1, -1})), ints{5, 4, 3});
  CHECK_EQ(kiln::to_host(kiln::device_view(table.data(), {2}, {3})), ints{0, 3});
  CHECK_THROWS(kiln::device_view(static_cast<int*>(nullptr), 3), "null");

  const ints host{0, 1, 2, 3, 4, 5};
  const kiln::view<const int, 2> host_table(host.data(), 2, 3);
  CHECK_EQ(kiln::to_host(kiln::to_device(host_table.transposed())), ints{0, 3, 1, 4, 2, 5});
}

static void sizes_that_cannot_be() {
  const auto kept = kiln::to_device({7, 8});
  CHECK_THROWS(kiln::empty<char>(index_t{1} << 50), "out of memory", "1125899906842624");
  CHECK_THROWS(kiln::pinned_array<char>(index_t{1} << 50), "out of memory");
  CHECK_THROWS(kiln::managed_array<char>(index_t{1} << 50), "out of memory");
  CHECK_THROWS(kiln::empty<int>(index_t{1} << 32, index_t{1} << 32), "overflows");
  CHECK_THROWS(kiln::empty<int>(-1), "negative");
  CHECK_EQ(kiln::to_host(kept), ints{7, 8});

  auto none = kiln::zeros<int>(0);
  kiln::launch(add, kiln::over(none.size()), none, none);
  CHECK_EQ(kiln::to_host(none), ints{});
}

static void copies() {
  auto a = kiln::empty<int>(3);
  auto b = kiln::empty<int>(3);
  std::array<int, 3> back{};
  kiln::copy(ints{1, 2, 3}, a);
  kiln::copy(a, b);
  kiln::copy(b, back);
  CHECK_EQ(back, std::array{1, 2, 3});
  CHECK_THROWS(kiln::copy(ints{1, 2}, a), "2 elements into 3");
  CHECK_THROWS(kiln::copy(a, a), "overlap");
}

static void host_arguments() {
  const ints source{1, 2, 3};
  ints target{10, 20, 30};
  kiln::launch(add, kiln::over(3), kiln::in(source), kiln::inout(target));
  CHECK_EQ(target, ints{11, 22, 33});
  kiln::launch(add, kiln::over(3), kiln::in(source), kiln::in(target));
  CHECK_EQ(target, ints{11, 22, 33});
  CHECK_THROWS(kiln::launch(add, {1, 2048}, kiln::in(source), kiln::out(target)), "2048");
  CHECK_EQ(target, ints{11, 22, 33});
  kiln::launch(add, kiln::over(3), kiln::in(source), kiln::out(target));
  CHECK_EQ(target, source);
}

template <class Array>
static void used_in_place() {
  Array array(3);
  array(1) = 5;
  kiln::launch(add, kiln::over(3), kiln::to_device({1, 2, 3}), array);
  kiln::synchronize();
  CHECK_EQ(ints(array.begin(), array.end()), ints{1, 7, 3});
}

static void streams_and_events() {
  const kiln::stream first;
  const kiln::stream second;
  kiln::event start;
  kiln::event counted;
  CHECK(start.is_done());
  CHECK_THROWS(kiln::elapsed_ms(start, counted), "recorded");

  auto counter = kiln::zeros<int>(first, 1);
  auto total = kiln::to_device(ints{1}, second);
  kiln::pinned_array<int> result(1);
  start.record(first);
  kiln::launch(count_slowly, {.stream = first}, counter, slow_steps);
  counted.record(first);
  second.wait(counted);
  kiln::launch(add, kiln::over(1).on(second), counter, total);
  kiln::copy(total, result, second);
  second.synchronize();
  CHECK_EQ(result(0), slow_steps + 1);
  CHECK(first.is_done() && counted.is_done());
  CHECK(kiln::elapsed_ms(start, counted) > 0);
}

static void memory_in_use_is_not_reused() {
  const kiln::stream busy;
  const kiln::stream other;
  {
    auto doomed = kiln::zeros<int>(other, 1);
    other.synchronize();
    kiln::launch(count_slowly, {.stream = busy}, doomed, slow_steps);
  }
  const auto fresh = kiln::zeros<int>(other, 1);
  CHECK_EQ(kiln::to_host(fresh), ints{0});
  kiln::release_cached_memory();
  CHECK_EQ(kiln::to_host(fresh), ints{0});
}

static void many_threads() {
  std::vector<std::jthread> threads;
  for (int id = 0; id < 4; ++id)
    threads.emplace_back([id] {
      const kiln::stream own;
      auto sum = kiln::zeros<int>(own, 100);
      for (int round = 0; round < 20; ++round)
        kiln::launch(add, kiln::over(100).on(own), kiln::to_device(ints(100, id), own), sum);
      CHECK_EQ(kiln::to_host(sum, own), ints(100, 20 * id));
    });
}

static void devices() {
  kiln::select_device(kiln::device_count() - 1);
  CHECK_EQ(kiln::current_device(), kiln::device_count() - 1);
  CHECK(kiln::properties().multiprocessors > 0 && kiln::properties().memory_bytes > 0);
  CHECK_THROWS(kiln::select_device(kiln::device_count()), "there is no device");
}

int main() {
  many_threads();
  arrays();
  sizes_that_cannot_be();
  copies();
  host_arguments();
  used_in_place<kiln::pinned_array<int>>();
  used_in_place<kiln::mapped_array<int>>();
  used_in_place<kiln::managed_array<int>>();
  streams_and_events();
  memory_in_use_is_not_reused();
  devices();
}
