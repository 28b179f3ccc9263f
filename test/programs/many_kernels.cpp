// RUN: rm -rf %t.temps
// RUN: %kiln -O1 -fplugin-arg-kiln-save-temps=%t.temps %s %link -o %t && %run %t
// RUN: FileCheck %s --check-prefix=FIRST < %t.temps/many_kernels.sm_75.ptx
// RUN: FileCheck %s --check-prefix=LATER < %t.temps/many_kernels.part1.sm_75.ptx
// RUN: FileCheck %s --check-prefix=LAST < %t.temps/many_kernels.part2.sm_75.ptx
// RUN: kiln-inspect --ptx %t | FileCheck %s --check-prefixes=FIRST,LATER
// A file of many kernels has several fat binaries, and no kernel can tell.

#include "check.hpp"

#include <kiln/kiln.hpp>

#include <cassert>
#include <numeric>

using kiln::view;

#define ONE(N)                                                                                     \
  [[kiln::kernel]] void mark_##N(int* marks) { marks[1##N - 1000] = 1##N; }
#define LAUNCH(N) kiln::launch(mark_##N, one_thread, marks.data());
// clang-format off
#define TEN(DO, N) DO(N##0) DO(N##1) DO(N##2) DO(N##3) DO(N##4) \
                   DO(N##5) DO(N##6) DO(N##7) DO(N##8) DO(N##9)
#define HUNDRED(DO, N) TEN(DO, N##0) TEN(DO, N##1) TEN(DO, N##2) TEN(DO, N##3) TEN(DO, N##4) \
                       TEN(DO, N##5) TEN(DO, N##6) TEN(DO, N##7) TEN(DO, N##8) TEN(DO, N##9)
// clang-format on

[[kiln::device]] int total;
[[kiln::constant]] int step = 1;
[[kiln::constant]] int pointed_at = 1;
constexpr int table[] = {3, 5, 7};
constexpr int only_read[] = {20, 30, 40};
constexpr const char* names[] = {"red", "green"};
int twice(int x) { return 2 * x; }

struct pointers {
  int (*function)(int);
  const int* data;
  const int* constant;
};

[[kiln::kernel]] void leave_name(const char** left, int i) { *left = names[i]; }

[[kiln::kernel]] void leave(pointers* left) {
  *left = {twice, table, &pointed_at};
  total += step + only_read[kiln::grid()];
}

HUNDRED(ONE, 0)
HUNDRED(ONE, 1)
HUNDRED(ONE, 2)

// LAST-DAG: .entry {{.*}}late_variable
[[kiln::kernel]] void late_variable() { total += only_read[kiln::grid() + 1]; }
// LAST-DAG: .entry {{.*}}late_constant
[[kiln::kernel]] void late_constant(int* out) { *out = step; }
// FIRST-DAG: .entry {{.*}}late_address
[[kiln::kernel]] void late_address(const pointers* left, int* out) {
  *out = left->constant == &pointed_at;
}
// FIRST-DAG: .entry {{.*}}late_name
[[kiln::kernel]] void late_name(const char** left, int i, int* out) { *out = *left == names[i]; }
// LAST-DAG: .entry {{.*}}late_read
[[kiln::kernel]] void late_read(const pointers* left, int* out) { *out = *left->constant; }
// FIRST-DAG: .entry {{.*}}late_call
[[kiln::kernel]] void late_call(const pointers* left, int* out) { *out = left->function(21); }
// FIRST-DAG: .entry {{.*}}late_function
[[kiln::kernel]] void late_function(const pointers* left, int* out) {
  *out = left->function == twice;
}
// FIRST-DAG: .entry {{.*}}late_table
[[kiln::kernel]] void late_table(const pointers* left, int* out) { *out = left->data == table; }

// LATER-DAG: .entry {{.*}}mark_200
// LAST-DAG: .entry {{.*}}late_reverse
[[kiln::kernel]] void late_reverse(view<int> x) {
  [[kiln::shared]] static int tile[4];
  const kiln::index_t i = kiln::grid();
  tile[i] = x(i);
  kiln::syncthreads();
  assert(tile[i] > 0);
  x(i) = tile[3 - i];
}

int main() {
  const kiln::launch_config one_thread{1, 1};
  auto marks = kiln::zeros<int>(300);
  kiln::launch(mark_299, one_thread, marks.data());
  kiln::write_variable(step, 4);
  HUNDRED(LAUNCH, 0)
  HUNDRED(LAUNCH, 1)
  HUNDRED(LAUNCH, 2)
  std::vector<int> expected(300);
  std::iota(expected.begin(), expected.end(), 1000);
  CHECK_EQ(kiln::to_host(marks), expected);

  auto left = kiln::empty<pointers>(1);
  auto out = kiln::zeros<int>(4);
  kiln::launch(leave, one_thread, left.data());
  kiln::launch(late_variable, one_thread);
  kiln::launch(late_constant, one_thread, out.data());
  kiln::launch(late_call, one_thread, left.data(), out.data() + 1);
  kiln::launch(late_function, one_thread, left.data(), out.data() + 2);
  kiln::launch(late_table, one_thread, left.data(), out.data() + 3);
  kiln::launch("late_reverse", kiln::launch_config{1, 4}, out);
  CHECK_EQ(kiln::to_host(out), std::vector{1, 1, 42, 4});
  CHECK_EQ(kiln::read_variable(total), 54);

  // Every part is loaded by now, and each sees what the host writes.
  kiln::write_variable(step, 6);
  kiln::write_variable(pointed_at, 8);
  kiln::write_variable(total, 100);
  kiln::launch(late_variable, one_thread);
  kiln::launch(leave, one_thread, left.data());
  kiln::launch(late_constant, one_thread, out.data());
  kiln::launch(late_address, one_thread, left.data(), out.data() + 1);
  kiln::launch(late_read, one_thread, left.data(), out.data() + 2);
  auto name = kiln::empty<const char*>(1);
  kiln::launch(leave_name, one_thread, name.data(), 1);
  kiln::launch(late_name, one_thread, name.data(), 1, out.data() + 3);
  CHECK_EQ(kiln::to_host(out), std::vector{6, 1, 8, 1});
  CHECK_EQ(kiln::read_variable(total), 156);

  std::vector zeros(4, 0);
  CHECK_THROWS(kiln::launch(late_reverse, {.grid = 1, .block = 4}, kiln::inout(zeros)),
               "kernel 'late_reverse' failed", "tile[i] > 0");
}
