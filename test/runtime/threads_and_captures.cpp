// 16 threads allocate, launch and free on their own streams, while another captures and replays.
// RUN: %kiln -O1 %s %link -o %t
// RUN: %run %t kiln
// RUN: %if device %{ %run_device %t cuda %}
#include <kiln/graph.hpp>
#include <kiln/kiln.hpp>

#include "check.hpp"
#include "driver.hpp"
#include "emulated.hpp"

#include <mutex>
#include <set>
#include <utility>

using check::cu;

namespace {

constexpr int thread_count = 16;
constexpr int length = 64;

std::atomic<int> replays = 0;
/// Of all temporaries. The GPU's free memory would also show what other processes do.
std::set<const int*> places;
std::mutex places_mutex;

[[kiln::kernel]] void fill(kiln::view<int> values, int value) { values(kiln::grid()) = value; }
[[kiln::kernel]] void add(kiln::view<int> to, kiln::view<const int> from) {
  to(kiln::grid()) += from(kiln::grid());
}

void add_through_temporary(kiln::stream_ref on, kiln::view<int> total, int value) {
  const auto config = kiln::launch_config{1, length}.on(on);
  auto temporary = kiln::empty<int>(on, 1024);
  kiln::launch(fill, config, temporary, value);
  kiln::launch(add, config, total, temporary);
  const std::scoped_lock lock(places_mutex);
  places.insert(temporary.data());
}

void work(int value, int rounds, bool waits_for_device) {
  const kiln::stream stream;
  auto total = kiln::zeros<int>(stream, length);
  int seen = 0;
  for (int round = 1; round <= rounds; ++round) {
    add_through_temporary(stream, total, value);
    if (round % 25 != 0)
      continue;
    CHECK_EQ(kiln::to_host(total, stream), std::vector<int>(length, round * value));
    // Memory gathers during a capture, which on a busy machine could otherwise last to the end.
    replays.wait(std::exchange(seen, replays));
  }
  if (waits_for_device)
    CHECK_EQ(kiln::to_host(total), std::vector<int>(length, rounds * value));
}

void replay_with_kiln(kiln::stream_ref on, kiln::view<int> total) {
  kiln::capture(on, [&] { add_through_temporary(on, total, 1); }).launch(on);
}

void replay_with_cuda(kiln::stream_ref on, kiln::view<int> total) {
  void* graph = nullptr;
  void* ready = nullptr;
  cu("cuStreamBeginCapture", on.native_handle(), 0);
  std::this_thread::yield();
  add_through_temporary(on, total, 1);
  CHECK_EQ(cu("cuStreamEndCapture", on.native_handle(), &graph), 0);
  cu("cuGraphInstantiateWithFlags", &ready, graph, 0ULL);
  cu("cuGraphLaunch", ready, on.native_handle());
  cu("cuGraphDestroy", graph);
  cu("cuGraphExecDestroy", ready);
}

} // namespace

int main(int /*count*/, char** arguments) {
  const bool is_kilns = arguments[1][0] == 'k';
  const bool on_gpu = kiln::current_backend() == kiln::backend_kind::cuda;
  // A round is four operations.
  const int rounds = on_gpu && !check::is_emulated() ? 16'000 : 1000;
  const auto replay = is_kilns ? replay_with_kiln : replay_with_cuda;
  const kiln::stream own;
  const kiln::stream_ref stream = is_kilns ? kiln::stream_ref(own) : check::foreign_stream();
  auto total = kiln::zeros<int>(length);
  replay(stream, total);

  std::atomic<int> running = thread_count;
  std::vector<std::jthread> threads;
  for (int i = 1; i <= thread_count; ++i)
    threads.emplace_back([&, i] {
      work(i, rounds, is_kilns);
      --running;
    });
  replays = 1;
  while (running > 0) {
    replay(stream, total);
    CHECK_EQ(kiln::to_host(total, stream), std::vector<int>(length, ++replays));
    replays.notify_all();
  }
  const std::size_t arrays = std::size_t{thread_count} * rounds;
  std::printf("%d replays; %zu arrays had %zu addresses\n", replays.load(), arrays, places.size());
  CHECK(!on_gpu || places.size() < arrays / 2);
}
