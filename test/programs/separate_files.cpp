// Each kernel keeps its identity across files and linkers, and launches from a file that GCC
// compiled, before `main` and after it.
// RUN: split-file %s %t.src
// RUN: %kiln -O2 -ffunction-sections -c %t.src/kernels.cpp -DID=1 -o %t.1.o
// RUN: %kiln -O2 -ffunction-sections -c %t.src/kernels.cpp -DID=2 -o %t.2.o
// RUN: %gxx -Wall -Wextra -Werror -c %t.src/main.cpp -o %t.main.o
// RUN: %gxx %t.main.o %t.1.o %t.2.o %link -o %t.first && %run %t.first
// RUN: %clangxx -fuse-ld=lld -Wl,--icf=all,--gc-sections %t.2.o %t.1.o %t.main.o %link -o %t.folded
// RUN: %run %t.folded

//--- kernels.hpp
#include <kiln/kiln.hpp>

[[kiln::kernel]] void add_one(kiln::view<int> values);
[[kiln::kernel]] void add_two(kiln::view<int> values);

template <class T>
[[kiln::kernel(kiln::types<int, double>)]] void scale(kiln::view<T> values, T factor);

template <int File>
void run_private_kernels(kiln::view<int> values);

//--- kernels.cpp
#include "kernels.hpp"

[[kiln::kernel]] static void mark(kiln::view<int> values) { values(0) = ID; }
[[kiln::kernel]] inline void in_both_files(kiln::view<int> values) { values(3) += 1; }

template <>
void run_private_kernels<ID>(kiln::view<int> values) {
  kiln::launch(mark, {}, values);
  kiln::parallel_for(1, [values](kiln::index_t) { values(1) = 10 * ID; });
  kiln::parallel_for(1, [values](kiln::index_t) { values(2) = 100 * ID; });
  kiln::launch(in_both_files, {}, values);
}

#if ID == 1
void add_one(kiln::view<int> values) { values(0) += 1; }
void add_two(kiln::view<int> values) {
  add_one(values);
  add_one(values);
}
#else
template <class T>
void scale(kiln::view<T> values, T factor) {
  values(0) *= factor;
}
#endif

//--- main.cpp
#include "kernels.hpp"

#include "check.hpp"

struct launches_outside_main {
  launches_outside_main() { kiln::launch(add_one, {}, count); }
  ~launches_outside_main() {
    kiln::launch(add_one, {}, count);
    CHECK_EQ(kiln::to_host(count), std::vector{22});
  }
  kiln::device_array<int> count = kiln::zeros<int>(1);
} global;

// Constructed before the driver starts, and so destroyed after it has gone.
[[gnu::init_priority(101)]] kiln::device_array<int> late_array;
[[gnu::init_priority(101)]] kiln::pinned_array<int> late_pinned;

int main() {
  late_array = kiln::zeros<int>(4);
  late_pinned = kiln::pinned_array<int>(4);
  run_private_kernels<1>(late_array);
  CHECK_EQ(kiln::to_host(late_array), std::vector{1, 10, 100, 1});
  run_private_kernels<2>(late_array);
  CHECK_EQ(kiln::to_host(late_array), std::vector{2, 20, 200, 2});

  kiln::launch(add_two, {}, global.count);
  kiln::launch(scale<int>, {}, global.count, 7);
  CHECK_EQ(kiln::to_host(global.count), std::vector{21});
}
