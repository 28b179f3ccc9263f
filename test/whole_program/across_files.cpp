// Kernels use the untagged code and the constants of other files, with each linker.
// RUN: rm -rf %t.src %t.a && split-file %s %t.src
// RUN: %whole -O2 -c %t.src/shapes.cpp -o %t.shapes.o
// RUN: %whole -O0 -g -c %t.src/numbers.cpp -o %t.numbers.o
// RUN: %clang_path -x c -O1 -fplugin=%plugin -fplugin-arg-kiln-whole-program -c %t.src/table.c -o %t.table.o
// RUN: %whole -O1 -c %t.src/unused.cpp -o %t.unused.o
// RUN: llvm-ar rc %t.a %t.shapes.o %t.numbers.o %t.table.o %t.unused.o
// RUN: %whole -O2 -g -Wall -Wextra -Werror -ffunction-sections -c %t.src/main.cpp -o %t.main.o
// RUN: %clangxx %link_step -Wl,--gc-sections %t.main.o %t.a %link -o %t && %run %t
// RUN: %if ld.lld %{ %clangxx %link_step -fuse-ld=lld -Wl,--icf=all,--gc-sections -s %t.main.o %t.a %link -o %t && %t %}
// RUN: %gxx %link_step -fuse-ld=gold %t.main.o %t.a %link -o %t && %t
//
// The program keeps no IR, and needs no linker when it runs.
// RUN: llvm-readelf -S %t | not grep kiln.ir
// RUN: kiln-inspect %t | FileCheck %s --implicit-check-not import
// CHECK: scaled(
// CHECK: variant: merged
//
// A partial link passes the IR on.
// RUN: %clangxx %link_step -r %t.main.o %t.numbers.o -o %t.partial.o
// RUN: %clangxx %link_step %t.partial.o %t.a %link -o %t && %t

//--- library.hpp
#include <kiln/kiln.hpp>

struct shape {
  virtual ~shape();
  virtual float area() const = 0;
};
struct square : shape {
  explicit square(float side);
  float area() const override;
  float side;
};
struct triangle : shape {
  triangle(float base, float height);
  float area() const override;
  float base, height;
};
using operation = float(float);
void make_triangles(kiln::view<shape*> shapes);
void choose_operation(kiln::view<operation*> chosen);
void remember_primes(kiln::view<const int*> place);
int launch_private_of_shapes();

struct pair {
  pair(int a, int b);
  int a, b;
};
extern const int primes[4];
extern const pair evaluated;
extern int calls;
int shapes_helper();
int numbers_helper();
float triple(float x);
int overridden();
int count_call();
int counted_calls();
int sum_in_block(int value);
[[kiln::device]] int tagged(int x);
extern "C" int permuted(int i);

//--- shapes.cpp
#include "library.hpp"

shape::~shape() = default;
square::square(float side) : side(side) {}
float square::area() const { return side * side; }
triangle::triangle(float base, float height) : base(base), height(height) {}
float triangle::area() const { return base * height / 2; }

static const int own[] = {1, 1};
static int helper() { return own[kiln::grid() % 2]; }
int shapes_helper() { return helper(); }
[[gnu::weak]] int overridden() { return -1; }
static float halve(float x) { return x / 2; }

void make_triangles(kiln::view<shape*> shapes) {
  kiln::parallel_for(shapes.size(), [=](kiln::index_t i) { shapes(i) = new triangle(i, 4); });
}
void choose_operation(kiln::view<operation*> chosen) {
  kiln::parallel_for(2, [=](kiln::index_t i) { chosen(i) = i ? halve : triple; });
}
void remember_primes(kiln::view<const int*> place) {
  kiln::parallel_for(1, [=](kiln::index_t) { place(0) = primes; });
}

[[kiln::kernel]] static void same_name(kiln::view<int> out) { out(0) = 100 + numbers_helper(); }
int launch_private_of_shapes() {
  auto out = kiln::zeros<int>(1);
  kiln::launch("same_name", kiln::over(1), out);
  return kiln::read_element(out, 0);
}

//--- numbers.cpp
#include "library.hpp"

#include <cassert>

pair::pair(int a, int b) : a(a), b(a * b) {}
const int primes[4] = {2, 3, 5, 7};
const pair evaluated(3, 4);

static const int own[] = {2, 2};
static int helper() { return own[kiln::grid() % 2]; }
int numbers_helper() { return helper(); }
int overridden() { return 9; }
float triple(float x) { return 3 * x; }
int tagged(int x) {
  assert(x != 13);
  return x + 1;
}

[[kiln::device]] static int count = 10;
int count_call() { return kiln::atomic::add(count, 1); }
int counted_calls() { return kiln::read_variable(count); }

int sum_in_block(int value) {
  [[kiln::shared]] static int total;
  total = 0;
  kiln::syncthreads();
  kiln::atomic::add(total, value);
  kiln::syncthreads();
  return total;
}

//--- table.c
static unsigned char order[4] = {3, 1, 2, 0};
int permuted(int i) { return order[i & 3]; }

//--- unused.cpp
// Nothing draws it out of the archive, so its kernel is no error.
#include <kiln/device.hpp>
int nowhere();
[[kiln::kernel]] void unused(int* out) { *out = nowhere(); }

//--- main.cpp
#include "check.hpp"
#include "library.hpp"

#include <vector>

using kiln::index_t;
using kiln::view;

[[kiln::kernel]] void scaled(view<float> y, view<const float> x, float extra = 0.5f) {
  if (const index_t i = kiln::grid(); i < y.size())
    y(i) = triple(x(i)) + extra;
}
[[kiln::kernel]] static void same_name(view<int> out) { out(0) = 200 + shapes_helper(); }
[[kiln::kernel]] static void summed(view<int> out) { out(kiln::grid()) = sum_in_block(2); }

template <class Value>
auto on_device(Value value) {
  auto out = kiln::zeros<decltype(value())>(1);
  kiln::parallel_for(1, [&](index_t) { out(0) = value(); });
  return kiln::read_element(out, 0);
}

static void functions_and_constants() {
  const auto x = kiln::to_device({1.f, 2.f});
  auto y = kiln::zeros<float>(2);
  kiln::launch(scaled, kiln::over(2), y, x, 1.f);
  CHECK_EQ(kiln::to_host(y), std::vector{4.f, 7.f});
  kiln::launch("scaled", kiln::over(2), y, x);
  CHECK_EQ(kiln::to_host(y), std::vector{3.5f, 6.5f});

  CHECK_EQ(on_device([] { return 10 * shapes_helper() + numbers_helper(); }), 12);
  CHECK_EQ(on_device([] { return primes[3] + evaluated.b + pair(2, 50).b; }), 119);
  CHECK_EQ(on_device([] { return overridden(); }), 9);
  CHECK_EQ(on_device([] { return permuted(0); }), 3);
  CHECK_EQ(on_device([] { return tagged(1); }), 2);
  CHECK_THROWS(on_device([] { return tagged(13); }), "numbers.cpp:", "x != 13");
}

static void variables() {
  CHECK_EQ(on_device([] { return count_call(); }), 10);
  CHECK_EQ(on_device([] { return 2 * count_call(); }), 22);
  CHECK_EQ(counted_calls(), 12);
  auto out = kiln::zeros<int>(8);
  kiln::launch(summed, {.grid = 1, .block = 8}, out);
  CHECK_EQ(kiln::to_host(out), std::vector<int>(8, 16));
}

static void private_kernels() {
  auto out = kiln::zeros<int>(1);
  kiln::launch("same_name", kiln::over(1), out);
  CHECK_EQ(kiln::read_element(out, 0), 201);
  CHECK_EQ(launch_private_of_shapes(), 102);
}

static void addresses() {
  auto shapes = kiln::empty<shape*>(3);
  make_triangles(shapes);
  const auto tile = kiln::make_on_device<square>(3.f);
  CHECK_EQ(on_device([&] { return shapes(2)->area() + tile->area(); }), 13);
  kiln::parallel_for(3, [&](index_t i) { delete shapes(i); });

  auto operations = kiln::empty<operation*>(2);
  choose_operation(operations);
  CHECK_EQ(on_device([&] { return operations(0)(2) + operations(1)(8); }), 10);

  auto place = kiln::empty<const int*>(1);
  remember_primes(place);
  CHECK(on_device([&] { return place(0) == primes; }));
}

int main() {
  functions_and_constants();
  variables();
  private_kernels();
  addresses();
}
