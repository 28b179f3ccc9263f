// A thread that fails leaves no block waiting at the grid's barrier. On a GPU that takes a trap, so
// this is a program of its own.
//
// RUN: %kiln -O2 %s %link -o %t && %run %t
#include <kiln/kiln.hpp>

#include "check.hpp"

#include <cassert>

[[kiln::kernel]] void abandon(kiln::index_t block) {
  kiln::this_grid().sync();
  assert(kiln::block_idx().x != block);
  kiln::this_grid().sync();
}

int main() {
  kiln::launch(abandon, {.grid = 2, .block = 64}, -1);
  kiln::synchronize();
  kiln::launch(abandon, {.grid = 2, .block = 64}, 1);
  CHECK_THROWS(kiln::synchronize(), "kernel 'abandon' failed", "cooperative_failure.cpp:13",
               "block (1, 0, 0)");
}
