// Generators stay in registers, and `float` draws need no `double`.
// RUN: %ptx %s | FileCheck %s --implicit-check-not=.local --implicit-check-not=.f64
#include <kiln/device.hpp>
#include <kiln/random.hpp>

// CHECK: .entry {{.*}}walk
[[kiln::kernel]] void walk(kiln::view<kiln::xoroshiro128p> states, kiln::view<float> ends,
                           int steps) {
  const kiln::index_t i = kiln::grid();
  kiln::philox4x32 counted(1, i, steps);
  for (int step = 0; step < steps; ++step)
    ends(i) += kiln::normal<float>(states(i)) * kiln::normal<float>(counted);
}
