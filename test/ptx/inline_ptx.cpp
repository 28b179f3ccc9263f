// RUN: %ptx -fplugin-arg-kiln-arch=sm_90a %s | FileCheck %s --implicit-check-not=.local
#include <kiln/device.hpp>
#include <kiln/ptx.hpp>

// clang-format off

// The version is raised to what the PTX needs.
// CHECK: .version 8.6
// CHECK-LABEL: .entry later_version
extern "C" [[kiln::kernel, kiln::no_variants]] void later_version(const void* from, unsigned to) {
  asm volatile("cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [%0], [%1], 16, [%0 + 16];" :: "r"(to), "l"(from));
}

// CHECK-LABEL: .entry pure
// CHECK: popc.b32
// CHECK-NOT: {{popc|clz|brev}}.b32
// CHECK: ret;
extern "C" [[kiln::kernel, kiln::no_variants]] void pure(int* out, int x) {
  if (kiln::target::sm() != 90 || !kiln::target::is_exact())
    return;
  kiln::ptx<"clz.b32 %0, %1;", int>(x);
  out[0] = kiln::ptx<"popc.b32 %0, %1;", int>(x);
  out[1] = kiln::ptx<"popc.b32 %0, %1;", int>(x);
  asm("brev.b32 %0, %0;" : "+r"(x));
}

// Nothing here may be shared or dropped, and the store stays between the readings of the clock.
// CHECK-LABEL: .entry impure
// CHECK-COUNT-2: clz.b32
// CHECK-COUNT-2: activemask.b32
// CHECK: add.cc.u32
// CHECK: %clock;
// CHECK-NOT: %clock;
// CHECK: st.global
// CHECK: %clock;
extern "C" [[kiln::kernel, kiln::no_variants]] void impure(int* out, int x) {
  if (!kiln::target::sm())
    return;
  int unused;
  asm volatile("clz.b32 %0, %1;" : "=r"(unused) : "r"(x));
  kiln::ptx<"clz.b32 %0, %1;", int>(x, kiln::effects::ordered);
  const int twice = kiln::ptx<"activemask.b32 %0;", int>() + kiln::ptx<"activemask.b32 %0;", int>();
  kiln::ptx<"add.cc.u32 %0, %1, 1;", int>(x);
  const int start = kiln::ptx<"mov.u32 %0, %clock;", int>();
  *out = twice;
  *out = kiln::ptx<"mov.u32 %0, %clock;", int>() - start;
}

// Loads are shared across a statement that touches no memory, and across no other.
// CHECK-LABEL: .entry loads
// CHECK: ld.global.b32
// CHECK-NOT: ld.global
// CHECK: vote.sync
// CHECK-NOT: ld.global
// CHECK: membar.gl
// CHECK: ld.global.b32
extern "C" [[kiln::kernel, kiln::no_variants]] void loads(int* __restrict out, const int* __restrict in) {
  if (!kiln::target::sm())
    return;
  int sum = *in;
  sum += kiln::ptx<"vote.sync.ballot.b32 %0, %1, -1;", int>(sum > 0);
  sum *= *in;
  kiln::ptx<"membar.gl;">();
  *out = sum + *in;
}

// The workarounds leave the user's instructions alone, and know what those write.
// CHECK-LABEL: .entry as_written
// CHECK: neg.ftz.f32 t, %r
// CHECK-NEXT: abs.ftz.f32 [[ABS:%r[0-9]+]], t;
// CHECK-NOT: mov.b32 [[ABS]]
// CHECK: prmt.b32 [[TWO:%r[0-9]+]], [[TWO]], 0, 0x3210;
// CHECK: ex2.approx.f32 {{%r[0-9]+}}, [[TWO]];
extern "C" [[kiln::kernel, kiln::no_variants]] void as_written(float* out, float x) {
  if (!kiln::target::sm())
    return;
  out[0] = kiln::ptx<".reg .f32 t; neg.ftz.f32 t, %1; abs.ftz.f32 %0, t;", float>(x, kiln::effects::ordered);
  out[2] = kiln::ptx<"ex2.approx.f32 %0, %1;", float>(2.f, kiln::effects::ordered);
}

// An array is a vector of registers, and an empty statement keeps their uses behind the wait.
// CHECK-LABEL: .entry accumulators
// CHECK: wgmma.mma_async{{.*}} {[[FIRST:%r[0-9]+]]{{(, %r[0-9]+){127}[}]}}, %rd
// CHECK: wgmma.wait_group.sync.aligned 0;
// CHECK: // inline PTX {{.*}} writes [[HELD:%r[0-9]+]] reads
// CHECK: mul.rn.f32 {{%r[0-9]+}}, [[HELD]],
extern "C" [[kiln::kernel, kiln::no_variants, kiln::launch_bounds(128)]] void accumulators(float* out, long a, long b) {
  if (!kiln::target::is_exact())
    return;
  float c[128] = {};
  kiln::ptx<"wgmma.fence.sync.aligned;">();
  kiln::ptx<"wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 %0, %1, %2, 1, 1, 1, 0, 0;">(kiln::ptx_inout(c), a, b);
  kiln::ptx<"wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned %0;">(kiln::immediate<0>);
  asm volatile("" : "+f"(c[0]) :: "memory");
  *out = c[0] * 3;
}
