// RUN: %ptx %s -Rpass=kiln -Xclang -verify -Xclang -verify-ignore-unexpected=remark,note \
// RUN:   | FileCheck %s
#include <kiln/device.hpp>

using kiln::view;

[[gnu::noinline]] float first(view<const float> x) { return x(0); }

extern "C" {

// CHECK-LABEL: .entry callees(
[[kiln::kernel]] void callees([[kiln::load("cg")]] view<const float> a,
                              [[kiln::load("lu")]] view<const float> b, view<float> plain) {
  plain(1) = first(a) + first(b) + first(plain) + first(a.slice(kiln::range{1}));
}

// CHECK-LABEL: .entry vectors(
// CHECK: ld.global.cs.v4.b32 {{.*}}+32]
// CHECK: st.global.wt.v4.b32
[[kiln::kernel]] void vectors([[kiln::load("cs")]] const kiln::float4* x,
                              [[kiln::store("wt")]] kiln::float4* y) {
  const kiln::float4 v = x[2];
  *y = {v.w, v.x * v.y, v.z, 0};
}

struct inner {
  int count;
  [[kiln::load("ca"), kiln::store("cs")]] view<kiln::double2> cells[2];
};
struct outer : inner {
  float* other;
};

// CHECK-LABEL: .entry members(
// CHECK-NOT: .local
// CHECK: ld.global.ca.v{{[24]}}
// CHECK: st.global.cs.v{{[24]}}
// CHECK: st.global.b32
[[kiln::kernel]] void members(outer o) {
  o.cells[0](0) = o.cells[1](o.count);
  *o.other = 1;
}

// Explicit accesses are vectorised too.
// CHECK-LABEL: .entry neighbours(
// CHECK: ld.global.cs.v2.b32
// CHECK: st.global.cg.b32
[[kiln::kernel]] void neighbours(const float* x, float* y) {
  x = static_cast<const float*>(__builtin_assume_aligned(x, 8));
  const float sum = kiln::ldcs(x, 0) + kiln::ldcs(x, 1);
  kiln::stcg(y, 0, sum); // expected-remark {{cache operator 'cg' injected as st.global.cg.b32}}
}

// An explicit operator wins, and different ones are never merged.
// CHECK-LABEL: .entry different(
// CHECK-DAG: ld.global.ca.b32
// CHECK-DAG: ld.global.cg.b32
// CHECK-DAG: ld.global.cs.b32
[[kiln::kernel]] void different([[kiln::load("cs")]] int* x) {
  x[1] = kiln::ldca(x, 0) * kiln::ldcg(x, 0) + x[0];
}

// CHECK-LABEL: .entry ordered(
// CHECK: st.global.b32 {{.*}}, 1;
// CHECK: ld.global.cv.b32
// CHECK: st.global.b32 {{.*}}, 2;
[[kiln::kernel]] void ordered(int* p) {
  *p = 1;
  const int r = kiln::ldcv(p, 0);
  *p = 2;
  p[2] = r;
}

// CHECK-LABEL: .entry spaces(
// CHECK: ld.shared.b32
// CHECK: ld.cs.b32
// CHECK: ld.volatile.global.b32
[[kiln::kernel]] void spaces([[kiln::load("cg")]] int* p, int i) {
  [[kiln::shared]] static int tile[32];
  tile[kiln::thread_idx().x] = i;
  kiln::syncthreads();
  p[0] = kiln::ldcs(tile, i);
  p[2] = kiln::ldcs(i ? tile : p, 1);
  p[4] = *static_cast<volatile int*>(p);
}

[[kiln::kernel]] void lost([[kiln::load("cs")]] const int* a, int* b, const int** table, int i) {
  *b = (i ? a : b)[i]; // expected-warning {{cannot trace this load to 'a'}}
  table[0] = a;
  b[1] = *table[i]; // expected-warning {{its address was kept in memory}}
}

[[kiln::kernel]] void polling(int* flag, const int* count) {
  while (kiln::ldcv(flag, 0) == 0) { // expected-warning {{use kiln::atomic::load}}
  }
  for (int i = 1; i < kiln::ldca(count, 0); ++i)
    flag[i] = i;
}
}

// A function that is not inlined is copied for callers that differ, and only for those.
// CHECK-LABEL: .func {{.*}}first
// CHECK-DAG: ld.global.cg.b32
// CHECK-DAG: ld.global.lu.b32
// CHECK-DAG: ld{{(.global)?}}.b32
