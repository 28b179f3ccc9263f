// A destroyed array is freed only after all work that may use it, and no idle stream waits for
// that.
// REQUIRES: device
// RUN: %kiln -O1 %s %link -o %t
// RUN: %run_device %t
#include <kiln/kiln.hpp>

#include "check.hpp"
#include "driver.hpp"

#include <set>

namespace {

constexpr std::size_t mebibyte = 1 << 20;

/// The emulator also stops at a write to memory that has been freed.
template <class Array>
void outlives_unseen_work(auto make) {
  CUstream_st* const busy = check::foreign_stream();
  const kiln::stream_ref idle = check::foreign_stream();
  std::vector<kiln::device_array<char>> later;
  {
    const check::held_stream held(busy);
    {
      Array doomed = make();
      check::cu("cuMemsetD8Async", doomed.data(), 7, doomed.size_bytes(), busy);
    }
    // This would never end if it waited for the other stream.
    for (int i = 0; i < 100; ++i) {
      later.push_back(kiln::zeros<char>(idle, mebibyte));
      kiln::empty<char>(busy, mebibyte);
      idle.synchronize();
    }
  }
  for (const auto& each : later)
    CHECK_EQ(kiln::to_host(kiln::device_view(each.data(), 1))[0], 0);
}

void stays_flat_without_a_wait_for_the_device() {
  const kiln::stream stream;
  // The GPU's free memory would also show what other processes do.
  std::set<const char*> places;
  for (int i = 0; i < 1000; ++i) {
    places.insert(kiln::empty<char>(stream, mebibyte).data());
    stream.synchronize();
  }
  CHECK(places.size() <= 160);
}

void gives_back_what_has_another_size() {
  const kiln::stream stream;
  std::size_t total = 0;
  for (std::size_t bytes = 16 * mebibyte; total < 2 * kiln::properties().memory_bytes; ++bytes) {
    CHECK(kiln::empty<char>(stream, bytes).data());
    stream.synchronize();
    total += bytes;
  }
}

void only_the_stream_that_hoards_waits() {
  const kiln::stream_ref hoarding = check::foreign_stream();
  const kiln::stream_ref idle = check::foreign_stream();
  const std::size_t bytes = kiln::properties().memory_bytes / 40;
  const check::held_stream held(check::foreign_stream());
  for (int i = 0; i < 3; ++i)
    kiln::empty<char>(hoarding, bytes);
  hoarding.synchronize();
  kiln::empty<char>(idle, mebibyte);
  idle.synchronize();
  kiln::empty<char>(hoarding, bytes);
  CHECK(!hoarding.is_done());
}

void never_needs_more_than_there_is() {
  const kiln::stream stream;
  const std::size_t bytes = kiln::properties().memory_bytes / 8;
  for (int i = 0; i < 20; ++i)
    CHECK(kiln::empty<char>(stream, bytes).data());
  kiln::release_cached_memory();
}

} // namespace

int main() {
  kiln::synchronize();
  outlives_unseen_work<kiln::device_array<char>>([] { return kiln::empty<char>(mebibyte); });
  kiln::mapped_array<char> mapped(mebibyte);
  outlives_unseen_work<kiln::mapped_array<char>>([&] { return std::move(mapped); });
  stays_flat_without_a_wait_for_the_device();
  gives_back_what_has_another_size();
  only_the_stream_that_hoards_waits();
  never_needs_more_than_there_is();
}
