// Which kernels, as people write them, may get another block.
// RUN: %device_ir %s | %python %S/../passes/Inputs/block_freedom.py | FileCheck %s
#include <kiln/kiln.hpp>

#include <cassert>
#include <cmath>

using kiln::index_t;

// CHECK-DAG: guarded{{.*}}: free up to leaf 5{{$}}
[[kiln::kernel]] void guarded(kiln::view<float> y) {
  if (const index_t i = kiln::grid(); i < y.size())
    y(i) = std::sin(y(i));
}

// CHECK-DAG: by_hand{{.*}}: free up to leaf 1{{$}}
[[kiln::kernel]] void by_hand(float* y, int width, int height) {
  const int column = kiln::block_idx().x * kiln::block_dim().x + kiln::thread_idx().x;
  const int row = kiln::block_idx().y * kiln::block_dim().y + kiln::thread_idx().y;
  if (row >= height || column >= width)
    return;
  y[row * width + column] = 1;
}

// CHECK-DAG: unguarded{{.*}}: free{{$}}
[[kiln::kernel]] void unguarded(float* y, index_t width) {
  const auto [column, row] = kiln::grid<2>();
  y[row * width + column + 1] = 1;
}

// More threads would share out the sums differently.
// CHECK-DAG: strides{{.*}}: free{{$}}
[[kiln::kernel]] void strides(float* sums, const float* x, index_t n) {
  for (index_t i = kiln::grid(); i < n; i += kiln::gridsize())
    sums[kiln::grid()] += x[i];
}

// CHECK-DAG: counts{{.*}}: free{{$}}
[[kiln::kernel]] void counts(int* count) { kiln::atomic::add(*count, 1); }

// CHECK-DAG: sums_floats{{.*}}: fixed
[[kiln::kernel]] void sums_floats(float* sum, const float* x) {
  kiln::atomic::add(*sum, x[kiln::grid()]);
}

// CHECK-DAG: appends{{.*}}: fixed
[[kiln::kernel]] void appends(index_t* list, int* count) {
  list[kiln::atomic::add(*count, 1)] = kiln::grid();
}

// CHECK-DAG: knows_block{{.*}}: fixed
[[kiln::kernel]] void knows_block(index_t* y) { y[kiln::grid()] = kiln::block_idx().x; }

// CHECK-DAG: waits{{.*}}: fixed
[[kiln::kernel]] void waits(int* y, int* z) {
  y[kiln::grid()] = 1;
  kiln::syncthreads();
  z[kiln::grid()] = y[kiln::grid() ^ 1];
}

// CHECK-DAG: shuffles{{.*}}: fixed
[[kiln::kernel]] void shuffles(int* y) {
  y[kiln::grid()] = kiln::shfl_xor_sync(0xffffffff, y[kiln::grid()], 1);
}

// Its report names the block and the thread.
// CHECK-DAG: can_fail{{.*}}: fixed
[[kiln::kernel]] void can_fail(const int* x) { assert(x[kiln::grid()] > 0); }

// CHECK-DAG: plain{{.*}}: fixed
[[kiln::kernel, kiln::no_variants]] void plain(int* y) { y[kiln::grid()] = 1; }

// CHECK-DAG: parallel_for_loops_line_[[#@LINE+4]]: free up to leaf 0{{$}}
// CHECK-DAG: parallel_for_loops_line_[[#@LINE+4]]: free up to leaf 1{{$}}
// CHECK-DAG: parallel_for_loops_line_[[#@LINE+4]]: free up to leaf 2{{$}}
void loops(int* y) {
  kiln::parallel_for(9, [=](index_t i) { y[i] = 1; });
  kiln::parallel_for(9, 9, [=](index_t i, index_t j) { y[i * 9 + j] = 1; });
  kiln::parallel_for(9, 9, 9, [=](index_t i, index_t j, index_t k) { y[i * 81 + j * 9 + k] = 1; });
}
