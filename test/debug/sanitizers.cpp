// On the CPU back end the host's sanitizers see into kernels, on fibers and in plain loops.
//
// RUN: %kiln -O1 -g -fsanitize=address,undefined %s %link -o %t
// RUN: env KILN_DEVICE=cpu %t
// RUN: not env KILN_DEVICE=cpu %t heap 2>&1 | FileCheck %s --check-prefix HEAP
// RUN: not env KILN_DEVICE=cpu %t stack 2>&1 | FileCheck %s --check-prefix STACK
// RUN: env KILN_DEVICE=cpu %t overflow 2>&1 | FileCheck %s --check-prefix OVERFLOW
#include <kiln/kiln.hpp>

#include "check.hpp"

#include <cassert>

[[kiln::kernel]] void add(kiln::view<int> values, int step) {
  // HEAP: heap-buffer-overflow
  // HEAP: #0 {{.*}} in add{{.*}}sanitizers.cpp:[[@LINE+2]]
  // OVERFLOW: sanitizers.cpp:[[@LINE+1]]:{{.*}} signed integer overflow
  values(kiln::grid()) += step;
}

[[gnu::noinline]] int read(const int* from, int at) {
  assert(at >= 0);
  return from[at];
}

[[kiln::kernel]] void on_fibers(kiln::view<int> out, int at) {
  const int local[4] = {1, 2, 3, 4};
  kiln::syncthreads();
  // STACK: stack-buffer-overflow
  // STACK: #1 {{.*}} in on_fibers{{.*}}sanitizers.cpp:[[@LINE+2]]
  // STACK: 'local'
  out(kiln::grid()) = read(local, at);
  kiln::syncthreads();
}

int main(int count, char** arguments) {
  const char fault = count > 1 ? arguments[1][0] : ' ';
  auto values = kiln::zeros<int>(64);
  kiln::launch(on_fibers, {.grid = 2, .block = 32}, values, -1);
  CHECK_THROWS(kiln::synchronize(), "at >= 0");
  kiln::launch(on_fibers, {.grid = 2, .block = 32}, values, fault == 's' ? 4 : 3);
  kiln::launch(add, {.grid = 1, .block = fault == 'h' ? 65 : 64}, values,
               fault == 'o' ? INT32_MAX : 0);
  CHECK(fault != ' ' || kiln::to_host(values) == std::vector<int>(64, 4));
}
