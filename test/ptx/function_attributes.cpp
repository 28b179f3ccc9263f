// RUN: %ptx %s | FileCheck %s
#include <kiln/device.hpp>

static float wave(float a, float b) { return kiln::sin(a) / b; }
[[kiln::fastmath, kiln::max_registers(40)]] static float root(float a) { return kiln::sqrt(a); }
[[kiln::device, gnu::noinline]] float apart(float a) { return a * a; }

[[kiln::constant]] float weights[8];
[[kiln::device]] float result;

extern "C" {

// CHECK-LABEL: .entry fast(
// CHECK: .maxnreg 32
// CHECK: sin.approx
// CHECK: div.{{approx|full}}.ftz.f32
// CHECK: setp.{{nan|num}}
[[kiln::kernel, kiln::fastmath, kiln::max_registers(32)]] void fast(float* p) {
  p[0] = wave(p[0], p[1]);
  p[1] = kiln::isnan(p[2]) + root(p[3]);
}

// The same callee stays exact here.
// CHECK-LABEL: .entry exact(
// CHECK: .maxnreg 40
// CHECK-NOT: sin.approx
// CHECK: div.rn.f32
// CHECK: sqrt.approx
[[kiln::kernel]] void exact(float* p) { p[0] = root(wave(p[0], p[1])); }

// CHECK-LABEL: .entry variables(
// CHECK-NOT: .maxnreg
// CHECK: ld.const.b32
// CHECK: call{{.*}}apart
// CHECK: st.global.b32
[[kiln::kernel]] void variables(int i) { result = apart(weights[i]); }
}
