// Kernels call functions of other files, which only their imports draw out of a static library.
// RUN: split-file %s %t.src
// RUN: %kiln -O2 -c %t.src/library.cpp -o %t.library.o
// RUN: %kiln -O0 -g -c %t.src/leaves.cpp -o %t.leaves.o
// RUN: %kiln -c %t.src/mistyped.cpp -o %t.mistyped.o
// RUN: rm -f %t.a && llvm-ar rc %t.a %t.library.o %t.leaves.o %t.mistyped.o
// RUN: %kiln -O1 -fPIC -shared %t.src/late.cpp %link -o %t-late.so
// RUN: %kiln -O1 -Wall -Wextra -Werror %t.src/main.cpp %t.a %link -ldl -o %t
// RUN: %run KILN_CACHE_DIR= %t %t-late.so
// RUN: %if nvcc %{ env KILN_CACHE_DIR= %t %}

//--- library.hpp
#include <kiln/device.hpp>

struct point {
  float x, y, z;
  [[kiln::device]] point(float all);
  [[kiln::device]] float dot(point other) const;
};

[[kiln::shared]] inline int common[2];
[[kiln::device]] inline int calls = 0;

[[kiln::device]] float third(kiln::view<const float> values, char scale);
[[kiln::device]] int reverse_in_block(int value);
[[kiln::device]] void copy_common();
[[kiln::device]] int from_next_block(kiln::view<int> scratch);
[[kiln::device]] int checked(int value);
[[kiln::device]] int depth(int levels);
[[kiln::device]] int ping(int count);
[[kiln::device]] int apply(int (*function)(int), int value);
extern "C" [[kiln::device]] int late(int value);
extern "C" [[kiln::device]] int nowhere(int value);

//--- leaves.cpp
#include <cassert>

[[kiln::device]] int ping(int count);
[[kiln::device]] int pong(int count) { return count == 0 ? 0 : ping(count - 1); }

[[kiln::device]] int positive(int value) {
  assert(value > 0);
  return value;
}

//--- mistyped.cpp
extern "C" [[kiln::device]] double mistyped(double value) { return value; }

//--- library.cpp
#include "library.hpp"

[[kiln::device]] int positive(int value);
[[kiln::device]] int pong(int count);

point::point(float all) : x(all), y(all), z(all) {}
float point::dot(point other) const { return x * other.x + y * other.y + z * other.z; }

float third(kiln::view<const float> values, char scale) {
  kiln::atomic::add(calls, 1);
  return values(2) * scale;
}

[[kiln::shared]] static int tile[64];
int reverse_in_block(int value) {
  tile[kiln::thread_idx().x] = value;
  kiln::syncthreads();
  return tile[63 - kiln::thread_idx().x];
}

void copy_common() { common[1] = common[0]; }

int from_next_block(kiln::view<int> scratch) {
  scratch(kiln::block_idx().x) = 10 * kiln::block_idx().x;
  kiln::this_grid().sync();
  return scratch((kiln::block_idx().x + 1) % kiln::grid_dim().x);
}

int checked(int value) { return positive(value) + 1; }

int depth(int levels) {
  volatile int mark = levels;
  return levels == 0 ? 0 : depth(levels - 1) + (mark == levels);
}

int ping(int count) { return pong(count); }
int apply(int (*function)(int), int value) { return function(value); }

//--- late.cpp
extern "C" [[kiln::device]] int late(int value) { return value + 100; }

//--- main.cpp
#include <kiln/kiln.hpp>
#include <kiln/linkable_code.hpp>

#include "check.hpp"
#include "library.hpp"

#include <cassert>
#include <dlfcn.h>

extern "C" [[kiln::device]] int mistyped(int value);
using ints = kiln::view<int>;

[[kiln::kernel]] void objects(kiln::view<float> values) {
  point ramp(0);
  ramp.x = 1, ramp.y = 2, ramp.z = 3;
  values(0) = point(2).dot(ramp);
  values(1) = third(values, -2);
  kiln::atomic::add(calls, 10);
}

[[kiln::shared]] static int tile[64]; // not the library's
[[kiln::kernel]] void shared(ints out) {
  const int thread = kiln::thread_idx().x;
  tile[thread] = 1000 * thread;
  if (thread == 0) {
    common[0] = 100 * (kiln::block_idx().x + 1);
    copy_common();
  }
  const int reversed = reverse_in_block(thread);
  out(kiln::grid()) = tile[thread] + common[1] + reversed;
}

[[kiln::kernel]] void imports_nothing(ints out) {
  tile[kiln::thread_idx().x] = kiln::thread_idx().x;
  kiln::syncthreads();
  out(0) = tile[63];
}

[[kiln::kernel]] void cooperative(ints scratch, ints out) {
  out(kiln::block_idx().x) = from_next_block(scratch);
}

[[kiln::kernel]] void fails(ints out, int value) { out(0) = checked(value); }
[[kiln::kernel]] void recurs(ints out, int levels) { out(0) = depth(levels); }
[[kiln::kernel]] void cycle(ints out) { out(0) = ping(3); }
[[kiln::kernel]] void wrong_type(ints out) { out(0) = mistyped(1); }
[[kiln::kernel]] void loaded_late(ints out) { out(0) = late(1); }

int on_both_sides(int value) { return nowhere(value); }
[[kiln::kernel]] void unresolved(ints out) { out(0) = on_both_sides(1); }

static int small(int value) {
  assert(value < 10);
  return value;
}
[[kiln::kernel]] void callback(ints out) { out(0) = apply(small, 1); }

int first_of(auto kernel, auto... arguments) {
  auto out = kiln::zeros<int>(1);
  kiln::launch(kernel, {1, 1}, out, arguments...);
  return kiln::to_host(out)[0];
}

void check_values() {
  auto values = kiln::to_device(std::vector<float>{0, 0, 7});
  kiln::launch(objects, {1, 1}, values);
  CHECK_EQ(kiln::to_host(values), std::vector<float>{12, -14, 7});
  CHECK_EQ(kiln::read_variable(calls), 11);

  auto out = kiln::zeros<int>(128);
  kiln::launch(shared, {2, 64}, out);
  std::vector<int> expected;
  for (int i = 0; i < 128; ++i)
    expected.push_back(1000 * (i % 64) + 100 * (i / 64 + 1) + 63 - i % 64);
  CHECK_EQ(kiln::to_host(out), expected);
  kiln::launch(imports_nothing, {1, 64}, out);
  CHECK_EQ(kiln::to_host(out)[0], 63);

  auto scratch = kiln::zeros<int>(3);
  auto next = kiln::zeros<int>(3);
  kiln::launch(cooperative, {3, 1}, scratch, next);
  CHECK_EQ(kiln::to_host(next), std::vector{10, 20, 0});
  CHECK_THROWS(kiln::launch(cooperative, {1 << 20, 1}, scratch, next), "cooperative grid");

  kiln::parallel_for(3, [v = next.view()](kiln::index_t i) { v(i) = checked(int(i) + 1); });
  CHECK_EQ(kiln::to_host(next), std::vector{2, 3, 4});
  CHECK_EQ(checked(1), 2);
}

void check_failures() {
  auto out = kiln::zeros<int>(1);
  kiln::launch(fails, {1, 1}, out, -1);
  CHECK_THROWS(kiln::synchronize(), "'fails'", "leaves.cpp:7", "value > 0");
  CHECK_EQ(kiln::to_host(out)[0], 0);
  CHECK_EQ(first_of(fails, 4), 5);

  CHECK_EQ(first_of(recurs, 50), 50);
  if (kiln::current_backend() == kiln::backend_kind::cuda)
    CHECK_THROWS(first_of(recurs, 100000), "stack overflowed");

  CHECK_THROWS(first_of(unresolved), "cannot link 'unresolved'", "'nowhere'", "main.cpp");
  CHECK_THROWS(first_of(wrong_type), "'mistyped' differently", "mistyped.cpp");
  CHECK_THROWS(first_of(cycle), "'ping(int)' calls itself");
  CHECK_THROWS(first_of(callback), "function pointers");
}

void check_late_library(const char* path) {
  for (int round = 0; round < 2; ++round) {
    CHECK_THROWS(first_of(loaded_late), "'late'", "unresolved");
    void* const library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    CHECK_EQ(first_of(loaded_late), 101);
    dlclose(library);
  }
}

int main(int count, char** arguments) {
  if (count == 1) {
    for (const auto& linked : {kiln::prelink(objects, 75), kiln::prelink(shared, 90),
                               kiln::prelink(cooperative, 75), kiln::prelink(fails, 75)})
      CHECK(linked.cubin.starts_with("\177ELF"));
    CHECK_THROWS(kiln::prelink(imports_nothing, 90), "imports nothing");
    return 0;
  }
  check_values();
  check_failures();
  check_late_library(arguments[1]);
}
