// Kiln works inside a capture that CUDA's own calls began, and leaves one in another thread alone.
// REQUIRES: device
// RUN: %kiln -O1 %s %link -o %t
// RUN: %run_device %t
#include <kiln/kiln.hpp>

#include "check.hpp"
#include "driver.hpp"

using check::cu;

namespace {

constexpr int global_mode = 0;
constexpr int thread_local_mode = 1;

[[kiln::kernel]] void add(kiln::view<int> to, kiln::view<const int> from, int more) {
  to(0) += from(0) + more;
}

void add_on(kiln::stream_ref on, kiln::view<int> to, kiln::view<const int> from, int more) {
  kiln::launch(add, kiln::launch_config{1, 1}.on(on), to, from, more);
}

/// Gives the graph, ready to launch.
void* capture(CUstream_st* on, int mode, auto work) {
  CHECK_EQ(cu("cuStreamBeginCapture", on, mode), 0);
  work();
  void* graph = nullptr;
  void* ready = nullptr;
  CHECK_EQ(cu("cuStreamEndCapture", on, &graph), 0);
  if (!graph)
    std::exit(1);
  CHECK_EQ(cu("cuGraphInstantiateWithFlags", &ready, graph, 0ULL), 0);
  cu("cuGraphDestroy", graph);
  return ready;
}

/// `rounds` of 1 MiB each.
void be_busy(kiln::stream_ref on, int rounds) {
  for (int i = 0; i < rounds; ++i) {
    auto scratch = kiln::zeros<int>(on, 1 << 18);
    add_on(on, scratch, scratch, i);
    CHECK_EQ(kiln::to_host(kiln::device_view(scratch.data(), 1), on)[0], i);
    const auto unordered = kiln::empty<int>(4);
    const kiln::pinned_array<int> pinned(4);
    const kiln::mapped_array<int> mapped(4);
    const kiln::managed_array<int> managed(4);
    kiln::event marker;
    marker.record(on);
    marker.synchronize();
  }
}

void is_left_alone(int mode) {
  CUstream_st* const captured = check::foreign_stream();
  CUstream_st* const other = check::foreign_stream();
  auto x = kiln::zeros<int>(1);
  // Kiln cannot know of this one.
  capture(captured, mode, [&] { std::thread(be_busy, other, 5).join(); });

  void* const graph = capture(captured, mode, [&] {
    add_on(captured, x, x, 1);
    std::thread([&] {
      be_busy(other, 400);
      CHECK_THROWS(kiln::synchronize(), "kiln::synchronize", "being captured");
    }).join();
    CHECK_THROWS(kiln::to_host(x, captured), "kiln::to_host");
  });
  cu("cuGraphLaunch", graph, captured);
  CHECK_EQ(kiln::to_host(x)[0], 1);
}

void holds_temporaries() {
  const kiln::stream stream;
  auto x = kiln::zeros<int>(1);
  const int* place = nullptr;
  const auto is_allocated = [&] {
    int range_start = 11;
    void* start = nullptr;
    void* answer = static_cast<void*>(&start);
    cu("cuPointerGetAttributes", 1, &range_start, &answer, place);
    return start != nullptr;
  };
  void* const graph = capture(stream.native_handle(), global_mode, [&] {
    // The stream blocks the default one, which is how Kiln knows already.
    CHECK_THROWS(kiln::to_host(x), "kiln::to_host");
    auto scratch = kiln::zeros<int>(stream, 16 << 20);
    place = scratch.data();
    add_on(stream, scratch, x, 1);
    add_on(stream, x, scratch, 0);
    CHECK_THROWS(add_on({}, x, x, 0), "on the default stream");
  });
  for (const int expected : {1, 3, 7}) {
    kiln::release_cached_memory();
    cu("cuGraphLaunch", graph, stream.native_handle());
    CHECK_EQ(kiln::to_host(x)[0], expected);
  }
  CHECK(is_allocated());
  cu("cuGraphExecDestroy", graph);
  CHECK(check::eventually([&] {
    kiln::release_cached_memory();
    return !is_allocated();
  }));
}

} // namespace

int main() {
  kiln::synchronize();
  is_left_alone(global_mode);
  is_left_alone(thread_local_mode);
  holds_temporaries();
}
