// Mistakes that would crash LLVM, or leave only the words of ptxas.
// RUN: not %sm_90a -DVARIADIC -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=VARIADIC
// RUN: not %sm_90a -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=REGISTERS
#include <kiln/device.hpp>
#include <kiln/tile.hpp>

#include <cstdarg>

#ifdef VARIADIC
// NOLINTNEXTLINE(modernize-avoid-variadic-functions)
int element(kiln::view<int, 2> x, ...) {
  va_list rest;
  va_start(rest, x);
  const int row = va_arg(rest, int);
  va_end(rest);
  // VARIADIC: refused_late.cpp:[[@LINE+1]]:{{.*}}error: a function that is recursive, variadic or
  return kiln::load_shared<8, 8>(x, {0, 0})(row, 0);
}
[[kiln::kernel]] void variadic(kiln::view<int, 2> x) { x(0, 0) = element(x, 1); }
#else
// REGISTERS: launch_bounds or max_registers leave a thread too few
[[kiln::kernel, kiln::launch_bounds(512)]] void crowded(kiln::view<const kiln::float16, 2> x,
                                                        kiln::view<float, 2> y) {
  store(y, {0, 0},
        matmul(kiln::load_shared<64, 16>(x, {0, 0}), kiln::load_shared<16, 256>(x, {0, 0})));
}
#endif
