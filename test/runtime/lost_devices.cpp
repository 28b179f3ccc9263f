// A reset, a lack of memory, a lost device and an old driver.
// REQUIRES: emulator
// RUN: %kiln -O1 %s %link -o %t
// DEFINE: %{emulated} = env KILN_DEVICE=cuda LD_LIBRARY_PATH=%emulator
// RUN: %{emulated} KILN_EMULATOR_LOG=1 %t 2>&1 | FileCheck %s
// CHECK: a pool is destroyed

// This one has no fence for a context.
// RUN: %{emulated} KILN_EMULATOR_DRIVER=12040 %t
// RUN: %{emulated} KILN_EMULATOR_DRIVER=11080 not %t 2>&1 | FileCheck %s --check-prefix OLD
// OLD: the NVIDIA driver lacks cu{{.*}}: Kiln needs one for CUDA 13
#include <kiln/graph.hpp>
#include <kiln/kiln.hpp>

#include "check.hpp"
#include "driver.hpp"

namespace {

[[kiln::kernel]] void set(kiln::view<int> value) { value(0) = 1; }

void check_it_works(kiln::stream_ref on = {}) {
  auto value = kiln::zeros<int>(on, 1);
  kiln::launch(set, kiln::launch_config{1, 1}.on(on), value);
  CHECK_EQ(kiln::to_host(value, on)[0], 1);
}

/// The emulator stops at a handle or an allocation that is used after the reset.
void survives_reset() {
  check_it_works();
  kiln::release_cached_memory();
  const std::size_t before = check::free_memory();
  {
    const kiln::stream stream;
    kiln::event marker;
    marker.record(stream);
    auto alive = kiln::zeros<int>(1 << 20);
    const kiln::pinned_array<int> pinned(1);
    const kiln::graph graph = kiln::capture(stream, [] {});
    kiln::empty<char>(1 << 20);
    CHECK_EQ(kiln::managed_array<int>(1)[0], 0);
    check::cu("cuDevicePrimaryCtxReset", 0);
    check_it_works();
    CHECK_THROWS(graph.launch(), "before its GPU was reset");
    CHECK_THROWS(marker.synchronize(), "has been reset");
    marker.record();
    marker.synchronize();
  }
  kiln::release_cached_memory();
  if (!std::getenv("KILN_EMULATOR_DRIVER"))
    CHECK_EQ(check::free_memory(), before);
}

void stays_bounded() {
  const std::size_t before = check::free_memory();
  for (int i = 0; i < 300; ++i)
    kiln::empty<char>(kiln::stream_ref(), 1 << 20);
  CHECK(before - check::free_memory() < 100 << 20);
}

void survives_lack_of_memory() {
  const auto fail = check::driver_symbol<void(const char*, int)>("kiln_emulator_fail");
  constexpr int out_of_memory = 2;
  const kiln::stream stream;
  fail("cuMemAllocFromPoolAsync", out_of_memory);
  CHECK_THROWS(kiln::empty<int>(1), "out of memory: cannot allocate 4 bytes");
  kiln::capture(stream, [] {
    CHECK_THROWS(kiln::empty<int>(1), "out of memory", "while a graph is being captured");
  }).launch(stream);
  fail("cuMemAllocFromPoolAsync", 0);

  for (const char* step : {"cuStreamBeginCapture", "cuUserObjectCreate", "cuGraphRetainUserObject",
                           "cuGraphInstantiateWithFlags"}) {
    fail(step, out_of_memory);
    CHECK_THROWS(kiln::capture(stream, [&] { stream.add_callback([] {}); }), "a graph",
                 "CUDA_ERROR_OUT_OF_MEMORY");
    fail(step, 0);
    check_it_works(stream);
    kiln::synchronize();
  }
}

void reports_loss() {
  const kiln::stream stream;
  auto value = kiln::zeros<int>(1);
  const kiln::pinned_array<char> large(100 << 20);
  check::driver_symbol<void(int)>("kiln_emulator_lose")(0);
  constexpr char cause[] = "CUDA_ERROR_ECC_UNCORRECTABLE";
  CHECK_THROWS(kiln::launch(set, kiln::over(1), value), "cannot launch 'set'", cause);
  CHECK_THROWS(kiln::to_host(value), cause);
  CHECK_THROWS(stream.synchronize(), cause);
  CHECK_THROWS(kiln::empty<int>(1), cause);
}

} // namespace

int main() try {
  survives_reset();
  stays_bounded();
  survives_lack_of_memory();
  reports_loss();
} catch (const kiln::error& cause) {
  std::puts(cause.what());
  return 1;
}
