// RUN: %ptx %s | FileCheck %s --implicit-check-not=ld.global --implicit-check-not=st.global --implicit-check-not=.local
#include <kiln/device.hpp>
#include <kiln/float8.hpp>

// CHECK-LABEL: .entry scale_halves
// CHECK: ld.global{{.*}}.{{v4.b32|v2.b64}}
// CHECK: st.global.{{v4.b32|v2.b64}}
extern "C" [[kiln::kernel, kiln::no_variants]] void scale_halves(kiln::float16x8* p,
                                                                 kiln::float16 by) {
  p[kiln::grid()] *= by;
}

// CHECK-LABEL: .entry widen_one_by_one
// CHECK: ld.global{{.*}}.{{v4.b32|v2.b64}}
// CHECK: st.global.{{v4.b32|v2.b64}}
extern "C" [[kiln::kernel, kiln::no_variants]] void widen_one_by_one(kiln::bfloat16x8* p) {
  kiln::bfloat16x8 values = p[kiln::grid()];
  for (int i = 0; i < 8; ++i)
    values[i] = values[i] * 1.5F + 1;
  p[kiln::grid()] = values;
}

// CHECK-LABEL: .entry scale_bytes
// CHECK: ld.global{{.*}}.{{v4.b32|v2.b64}}
// CHECK: st.global.{{v4.b32|v2.b64}}
extern "C" [[kiln::kernel, kiln::no_variants]] void scale_bytes(kiln::vec<kiln::float8_e4m3, 16>* p,
                                                                kiln::float8_e4m3 by) {
  p[kiln::grid()] *= by;
}
