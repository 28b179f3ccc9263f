// The CPU back end reports threads that would wait for ever, and stays usable.
// RUN: %kiln -O1 %s %link -o %t && %run KILN_DEVICE=cpu %t
// RUN: %kiln -O1 -pthread -x c++-header %S/Inputs/skips_barrier.hpp -o %t.pch
// RUN: %kiln -O1 -include-pch %t.pch %s %link -o %t.pch.run && %run KILN_DEVICE=cpu %t.pch.run
// RUN: %kiln -O0 -g -Wall -Wextra -Werror %s %link -o %t.plain && %run KILN_DEVICE=cpu %t.plain

#include <kiln/kiln.hpp>

#include "Inputs/skips_barrier.hpp"
#include "check.hpp"

enum class mistake {
  none,
  skipped,
  two_barriers,
  absent_lanes,
  own_lane,
  width,
  absent_block,
  spinning_neighbour
};

#line 100 "app.cpp"
[[kiln::kernel]] void in_block(mistake made, kiln::view<int> passed) {
  const int thread = kiln::thread_idx().x;
  if (made == mistake::skipped && (thread < 5 || kiln::block_idx().x != 2))
    kiln::syncthreads();
  if (made == mistake::two_barriers && thread < 32)
    kiln::syncthreads();
  if (made == mistake::absent_lanes && thread < 16)
    kiln::shfl_sync(kiln::full_mask, 1, 0);
  if (made == mistake::own_lane)
    kiln::syncwarp(0xfffffffe);
  if (made == mistake::width)
    kiln::shfl_down_sync(kiln::full_mask, 1, 1, 12);
  if (made != mistake::skipped)
    kiln::syncthreads();
  kiln::atomic::add(passed(0), 1);
}

#line 200
[[kiln::kernel]] void in_grid(mistake made, kiln::view<int> passed) {
  if (made == mistake::spinning_neighbour && kiln::block_idx().x == 0)
    while (kiln::atomic::load(passed(0)) == 0) {
    }
  if (!(made == mistake::absent_block && kiln::block_idx().x == 3) &&
      !(made == mistake::spinning_neighbour && kiln::grid() == 70))
    kiln::this_grid().sync();
  kiln::atomic::add(passed(0), made != mistake::spinning_neighbour);
}

#line 300
template <int Leavers>
[[kiln::kernel]] void with_return(mistake made, kiln::view<int> passed) {
  const int thread = kiln::thread_idx().x;
  if (thread < Leavers)
    return;
  if (made != mistake::skipped || thread < 60)
    kiln::syncthreads();
  kiln::atomic::add(passed(0), 1);
  return; // NOLINT(readability-redundant-control-flow)
}

[[kiln::kernel]] void count(kiln::view<int> passed) { kiln::atomic::add(passed(0), 1); }

// The end of a kernel that is called as a function is not the end of the thread.
[[kiln::kernel]] void calls_kernel(mistake /*made*/, kiln::view<int> passed) {
  count(passed);
  if (kiln::thread_idx().x < 10)
    return;
  kiln::syncthreads();
}

int run(auto kernel, mistake made) {
  auto passed = kiln::zeros<int>(1);
  kiln::launch(kernel, {4, 64}, made, passed);
  return kiln::to_host(passed)[0];
}

int main() {
  CHECK_THROWS(run(in_block, mistake::skipped), "kernel 'in_block'", "block (2, 0, 0)",
               "5 threads wait at syncthreads (app.cpp:103), 59 threads have ended");
  CHECK_THROWS(run(in_block, mistake::two_barriers), "32 threads wait at syncthreads (app.cpp:105)",
               "32 threads wait at syncthreads (app.cpp:113)");
  CHECK_THROWS(run(in_block, mistake::absent_lanes), "16 threads wait at a shuffle (app.cpp:107)");
  CHECK_THROWS(run(in_block, mistake::own_lane), "leaves out the calling lane (app.cpp:109)");
  CHECK_THROWS(run(in_block, mistake::width), "power of two up to 32 (app.cpp:111)");
  CHECK_EQ(run(in_block, mistake::none), 256);

  CHECK_EQ(run(with_return<10>, mistake::none), 216);
  CHECK_THROWS(run(with_return<10>, mistake::skipped),
               "50 threads wait at syncthreads (app.cpp:306)");
  CHECK_THROWS(kiln::launch(skips_barrier<60>, {1, 64}), "60 threads wait at syncthreads");
  CHECK_EQ(run(calls_kernel, mistake::none), 256);

  CHECK_THROWS(run(in_grid, mistake::absent_block), "kernel 'in_grid'", "app.cpp:206",
               "in block (3, 0, 0), 64 threads have ended");
  CHECK_THROWS(run(in_grid, mistake::spinning_neighbour), "block (1, 0, 0)", "1 thread has ended");
  CHECK_EQ(run(in_grid, mistake::none), 256);
}
