// An approximation of a constant has the same bits as that of a value from a parameter.
// RUN: %sm_90 %s %link -o %t && %run_device %t
// RUN: %ptx %s | FileCheck %s
#include "Inputs/as_on_host.hpp"

// LLVM does not fold these two of libdevice's functions. The host has neither.
extern "C" [[gnu::weak]] float __nv_fast_expf(float);
extern "C" [[gnu::weak]] float __nv_fast_logf(float);

constexpr int count = 64;

[[gnu::always_inline]] inline void tabulate(float* out, float x) {
#pragma unroll
  for (int k = 0; k < count; k += 2, x += 0.37f) {
    out[k] = __nv_fast_expf(x);
    out[k + 1] = __nv_fast_logf(x);
  }
}

// CHECK-LABEL: .entry from_constant
// CHECK: prmt.b32 %held{{.*}} ex2.approx
extern "C" [[kiln::kernel]] void from_constant(float* out) { tabulate(out, 0.3f); }

// CHECK-LABEL: .entry from_parameter
// CHECK-NOT: prmt
// CHECK: ret;
extern "C" [[kiln::kernel]] void from_parameter(float* out, float x) { tabulate(out, x); }

int main() {
  auto a = kiln::zeros<float>(count), b = kiln::zeros<float>(count);
  kiln::launch(from_constant, {}, a.data());
  kiln::launch(from_parameter, {}, b.data(), 0.3f);
  CHECK_EQ(kiln::to_host(a), kiln::to_host(b));
  CHECK_NEAR(kiln::to_host(a)[0], 1.349859, 1e-5);
}
