// The PTX of small kernels, with and without the host's optimisation.
// RUN: %ptx %s | FileCheck %s --implicit-check-not .local --implicit-check-not call
// RUN: %ptx -O0 %s | FileCheck %s --implicit-check-not .local --implicit-check-not call
#include <kiln/device.hpp>

struct line {
  float slope, offset;
  float operator()(float x) const { return slope * x + offset; }
};

// A struct dissolves into parameters, and its methods into the kernel.
// CHECK-LABEL: .entry apply(
// CHECK:       .maxntid 128
// CHECK:       .minnctapersm 4
// CHECK:       ld.global
// CHECK:       fma.rn.f32
// CHECK:       st.global
extern "C" [[kiln::kernel, kiln::launch_bounds(128, 4)]] void apply(line f, float* values) {
  values[kiln::thread_idx().x] = f(values[kiln::thread_idx().x]);
}

// CHECK-LABEL: .entry wide_index(
// CHECK:       {{(mul|mad)}}.wide.u32
extern "C" [[kiln::kernel]] void wide_index(kiln::index_t* out) { *out = kiln::grid(); }

static void wait() { kiln::syncthreads(); }

// The barrier is not copied into both arms of the branch.
// CHECK-LABEL: .entry one_barrier(
// CHECK:       .shared .align {{[0-9]+}} .b8 {{.*}}slots[128]
// CHECK:       st.shared
// CHECK:       bar.sync
// CHECK-NOT:   bar.sync
// CHECK:       ld.shared
// CHECK-NOT:   bar.sync
extern "C" [[kiln::kernel]] void one_barrier(int* values) {
  [[kiln::shared]] static int slots[32];
  const kiln::index_t t = kiln::thread_idx().x;
  const bool writes = t % 2 != 0;
  if (writes)
    slots[t] = values[t];
  wait();
  if (!writes)
    values[t] = slots[t + 1];
}

// CHECK-LABEL: .entry reload(
// CHECK:       ld.global.b32
// CHECK:       bar.sync
// CHECK:       ld.global.b32
extern "C" [[kiln::kernel]] void reload(const int* __restrict watched, int* __restrict change) {
  const int before = *watched;
  kiln::syncthreads();
  *change = *watched - before;
}
