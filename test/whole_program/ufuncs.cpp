// Ufuncs and reductions call other files too, and each file keeps its private ones.
// RUN: split-file %s %t.src
// RUN: %whole -O1 %link_step %t.src/main.cpp %t.src/other.cpp %link -o %t && %run %t

//--- other.cpp
#include <kiln/kiln.hpp>

int joined(int a, int b) { return a | b; }

[[kiln::vectorize]] static int mine(int a, int b) { return a - b; }
int others_result() {
  const auto x = kiln::to_device({5});
  return kiln::to_host(kiln::ufunc("mine")(x, 3).as<int>())[0];
}

//--- main.cpp
#include "check.hpp"

#include <kiln/kiln.hpp>

int joined(int a, int b);
int others_result();

[[kiln::kernel]] static void self_contained(int* out) { *out = 1; }
[[kiln::vectorize]] static int mine(int a, int b) { return joined(a, b); }

int main() {
  const auto x = kiln::to_device({5, 8});
  CHECK_EQ(kiln::to_host(kiln::ufunc("mine")(x, 3).as<int>())[0], 7);
  CHECK_EQ(others_result(), 2);
  CHECK_EQ(kiln::reduce(x, 0, joined), 13);
}
