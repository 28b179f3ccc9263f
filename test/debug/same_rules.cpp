// A kernel is accepted or refused under -O0 -g as it is without.
//
// RUN: %ptx -O0 -g %s | FileCheck %s
// RUN: %kiln -O0 -g -DREACHED -Xclang -verify -Xclang -verify-ignore-unexpected=note -c %s -o %t.o
#include <kiln/device.hpp>

extern "C" int rand();
inline int calls = 0;

static int pick(bool on_host) {
  // expected-error@+2 {{'rand' has no device definition}}
  // expected-error@+1 {{'calls'}}
  return on_host ? rand() + calls : 4;
}

struct row {
  long cells[5];
};
// CHECK-DAG: .func {{.*}}_Z4cell
[[gnu::noinline]] long cell(row from, int at) { return from.cells[at]; }

// CHECK-DAG: .entry _Z6choose
[[kiln::kernel]] void choose(long* out, row values) {
#ifdef REACHED
  *out = pick(*out > 0);
#endif
  *out += cell(values, pick(false));
}
