// RUN: %kiln -O2 -c -o %t.o -Rpass=kiln -Rpass-missed=kiln -fno-caret-diagnostics %s 2>&1 | FileCheck %s
// RUN: kiln-inspect %t.o | FileCheck %s --check-prefix=INSPECT
// Each remark names the line that gained, or that stood in the way.

#include <kiln/kiln.hpp>

#include <cassert>

using kiln::index_t;
using kiln::view;

// CHECK-DAG: :[[#@LINE+2]]:{{.*}} 'scale' has the variant 'merged': unit strides, wide accesses, 16 threads in one [-Rpass=kiln]
// CHECK-DAG: :[[#@LINE+1]]:{{.*}} 'scale' has the variant 'contiguous': no overlap, unit strides, 32-bit indices
[[kiln::kernel]] void scale(view<char> y, view<const char> x) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} 'x' uses the read-only cache if it overlaps no view that is written
  y(kiln::grid()) = 3 * x(kiln::grid());
}

void captures(view<double> y, view<const double> x) {
  // CHECK-DAG: 'kiln::parallel_for in captures at remarks.cpp:[[#@LINE+1]]' has the variant 'merged': {{.*}} 2 threads in one
  kiln::parallel_for(y.size(), [=](index_t i) { y(i) = x(i); });
}

// INSPECT-LABEL: scale(
// INSPECT: variant: merged; 16 threads in one;{{.*}} multiple of 16 (x, y);{{.*}} unit stride (x, y); {{[0-9]+}} registers on sm_
// INSPECT-NEXT: variant: contiguous; 32-bit grid; no overlap (x, y); unit stride (x, y);

[[kiln::kernel]] void accidental(view<float> y) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} this is computed in double, in a kernel of floats; {{.*}} [-Rpass-missed=kiln]
  y(kiln::grid()) *= 0.1;
}

[[kiln::kernel]] void waits(view<int> y, view<int> flag) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} not merged, because threads may wait for each other here
  while (kiln::atomic::load(flag(0)) == 0) {
  }
  y(kiln::grid()) = 1;
}

[[kiln::kernel]] void fails(view<int> y) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} not merged, because the kernel can fail here
  assert(y(kiln::grid()) > 0);
}

[[kiln::kernel]] void sparse(view<int> y, view<const int> x) {
  const index_t i = kiln::grid();
  if (x(i) > 0)
    // CHECK-DAG: :[[#@LINE+1]]:{{.*}} not merged, because neighbouring threads often differ on whether to make this store to 'y'
    y(i) = 0;
}

[[kiln::kernel]] void leaves_early(view<int> y) {
  const index_t i = kiln::grid();
  if (i >= y.size())
    return;
  y(i) += 1;
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} not merged, because neighbouring threads may not reach this together
  kiln::syncthreads();
}

[[kiln::kernel]] void unknown_store(view<const int> x, int** p) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} 'x' does not use the read-only cache, because this might write to it
  (*p)[kiln::grid()] = x(kiln::grid());
}

[[gnu::noinline]] static void clear(int* p, int n) {
  for (int k = 0; k < n; k += 3)
    p[k] = 0;
}

[[kiln::kernel]] void gathers(int* sums, const int* table, const int* keys) {
  const index_t i = kiln::grid();
  const int key = keys[i];
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} 'table' counts as overlapping the rest of its allocation, because the arguments do not bound this access
  const int found = table[key];
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} 'sums' counts as overlapping the rest of its allocation, because it cannot be followed through this
  clear(sums + i, found);
}

[[kiln::kernel]] void consumer(view<int> y, view<const int> x) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} no view uses the read-only cache, because this may make other kernels' writes visible
  kiln::threadfence();
  y(kiln::grid()) = x(kiln::grid());
}
