// Maths is exact unless fast-math flags are on the operation, and fuses only where it may.
// RUN: %ptx -fno-math-errno -ffp-contract=off %s | FileCheck %s --check-prefix=EXACT \
// RUN:   --implicit-check-not=.approx --implicit-check-not=fma.
// RUN: %ptx -ffast-math %s | FileCheck %s --check-prefix=FAST
// RUN: %ptx -DVECTORS %s | FileCheck %s --check-prefix=VECTORS
#include <kiln/device.hpp>

// EXACT-DAG: sqrt.rn.f32
// EXACT-DAG: div.rn.f32
// EXACT-DAG: mul.rn.f32
// EXACT-DAG: add.rn.f32
// FAST-DAG: sqrt.approx
// FAST-DAG: div.approx
// FAST-DAG: fma.rn.f32
[[kiln::kernel]] void arithmetic(float* x) {
  x[0] = __builtin_sqrtf(x[0]);
  x[1] = x[1] / x[2];
  x[3] = x[3] * x[4] + x[5];
}

#ifdef VECTORS
// NVPTX alone would expand `frem` as a quotient, a product and a difference.
// VECTORS-LABEL: .entry {{.*}}remainders
// VECTORS: bra
using pair = float __attribute__((vector_size(8)));
[[kiln::kernel]] void remainders(pair* x) { x[0] = __builtin_elementwise_fmod(x[0], x[1]); }
#endif
