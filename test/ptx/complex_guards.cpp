// A complex product recovers infinities unless a guard shows that there are none.
// RUN: %ptx %s -DSMALL=1 | FileCheck %s --implicit-check-not=__mulsc3
// RUN: %ptx %s -DSMALL=2 | FileCheck %s --implicit-check-not=__mulsc3
// RUN: %ptx %s -DSMALL=3 | FileCheck %s --check-prefixes=CHECK,RECOVERS

#include <kiln/device.hpp>

#include <complex>

/// The last also lets a NaN through.
bool is_small(std::complex<float> z) {
  return SMALL == 1 ? std::norm(z) <= 4 : SMALL == 2 ? std::abs(z) < 2 : !(std::norm(z) > 4);
}

// CHECK: .entry
// RECOVERS: __mulsc3
[[kiln::kernel]] void orbit(int* steps, std::complex<float> z, std::complex<float> c) {
  int count = 0;
  for (; count < 100 && is_small(z); ++count)
    z = z * z + c;
  *steps = count;
}
