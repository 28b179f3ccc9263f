// RUN: %ptx -Wno-atomic-alignment %s | FileCheck %s

#include <kiln/device.hpp>

extern "C" {

static float wrapped(float value) { return kiln::shfl_down_sync(kiln::full_mask, value, 1); }

// A lane without a value still shuffles, and still does not load.
// CHECK-LABEL: .entry keeps_guard(
// CHECK: @%p{{[0-9]+}} bra
// CHECK: ld.global
// CHECK: shfl.sync.down.b32
[[kiln::kernel]] void keeps_guard(float* x, int n) {
  float value;
  if (kiln::grid() < n)
    value = x[kiln::grid()];
  x[0] = wrapped(value);
}

// CHECK-LABEL: .entry native_atomics(
// CHECK-NOT: .local
// CHECK: atom.global.add.f32
// CHECK: atom.global.add.f64
// CHECK: atom.global.add.noftz.f16
// CHECK: atom.global.add.noftz.bf16
// CHECK: atom.shared.inc.u32
// CHECK: atom.shared.max.s32
// CHECK: atom.relaxed.gpu.global.cas.b32
// CHECK: ld.relaxed.gpu.global.b32
[[kiln::kernel]] void native_atomics(float* f, double* d, kiln::float16* h, kiln::bfloat16* b) {
  [[kiln::shared]] static unsigned counter;
  kiln::atomic::add(*f, 1);
  kiln::atomic::sub(*d, 1);
  kiln::atomic::add(*h, 1);
  kiln::atomic::add(*b, 1);
  kiln::atomic::inc(counter, 9);
  kiln::atomic::max(kiln::dynamic_shared<int>(1)(0), 5);
  kiln::atomic::cas(f[1], 1, 2);
  *d = kiln::atomic::load(f[2]);
}

// CHECK-LABEL: .entry orderings(
// CHECK: atom.relaxed.sys.add.u32
// CHECK: atom.acquire.sys.exch.b32
// CHECK: atom.release.sys.or.b64
// CHECK: atom.acq_rel.sys.min.s64
// CHECK: fence.sc.sys
// CHECK: atom.acquire.sys.add.f32
// CHECK-DAG: fence.acq_rel.sys
// CHECK-DAG: atom.relaxed.sys{{.*}}.cas.b32
// CHECK-DAG: fence.acq_rel.sys
// CHECK: atom.acquire.sys{{.*}}.exch.b128
// CHECK-NOT: fence
// CHECK: membar.gl
[[kiln::kernel]] void orderings(int* i, long* l, float* f, char* c, __int128_t* w) {
  __atomic_fetch_add(i, 1, __ATOMIC_RELAXED);
  *i = __atomic_exchange_n(i + 1, 1, __ATOMIC_ACQUIRE);
  __atomic_fetch_or(l, 1, __ATOMIC_RELEASE);
  __atomic_fetch_min(l, 1, __ATOMIC_ACQ_REL);
  __atomic_fetch_add(f, 1, __ATOMIC_SEQ_CST);
  __atomic_fetch_or(c, 1, __ATOMIC_ACQ_REL);
  *w = __atomic_exchange_n(w + 1, 1, __ATOMIC_ACQUIRE);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  kiln::threadfence();
}

// The order of the operands costs nothing where they commute.
// CHECK-LABEL: .entry warp_sum(
// CHECK-NOT: .local
// CHECK: shfl.sync.bfly.b32
// CHECK-NEXT: add
// CHECK-NEXT: shfl.sync.bfly.b32
[[kiln::kernel]] void warp_sum(float* x) {
  x[0] = kiln::warp_reduce(x[kiln::grid()], [](float a, float b) { return a + b; });
}
}
