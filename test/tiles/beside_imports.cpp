// A kernel's shared tiles keep apart from the shared memory of the functions that it imports.
// RUN: split-file %s %t.src
// RUN: %sm_80 %t.src/main.cpp %t.src/library.cpp %link -o %t && %run KILN_CACHE_DIR= %t

//--- library.cpp
#include <kiln/device.hpp>

[[kiln::device]] int from_neighbour(int own) {
  [[kiln::shared]] static int staged[128];
  staged[kiln::thread_idx().x] = own;
  kiln::syncthreads();
  return staged[kiln::thread_idx().x ^ 1];
}

[[kiln::device]] int scratch_size() { return static_cast<int>(kiln::dynamic_shared<int>().size()); }

//--- main.cpp
#include "check.hpp"

#include <kiln/kiln.hpp>
#include <kiln/tile.hpp>

[[kiln::device]] int from_neighbour(int own);
[[kiln::device]] int scratch_size();

/// The widest has more than the 48 KiB that shared variables may take.
template <int Columns, bool Imports>
[[kiln::kernel]] void doubled(kiln::view<int, 2> x) {
  [[kiln::shared]] static int factor;
  const auto part = kiln::load_shared<64, Columns>(x, {0, 0});
  int two = 2;
  if constexpr (Imports)
    two = from_neighbour(2);
  if (kiln::thread_idx().x == 0)
    factor = two;
  kiln::syncthreads();
  store(x, {0, 0}, load(part.template columns<8>(0)) * factor);
}

[[kiln::kernel]] void measured(kiln::view<int, 2> x) {
  x(0, 0) = kiln::load_shared<8, 8>(x, {0, 0})(1, 1) + scratch_size();
}

int main() {
  for (const auto kernel : {doubled<8, true>, doubled<256, true>, doubled<8, false>}) {
    auto x = kiln::to_device(std::vector<int>(512, 7));
    kiln::launch(kernel, {.block = 128}, x.view().reshaped(64, 8));
    CHECK_EQ(kiln::to_host(x), std::vector<int>(512, 14));
  }
  auto x = kiln::zeros<int>(8, 8);
  CHECK_THROWS(kiln::launch(measured, {.block = 128, .shared_bytes = 64}, x),
               "'scratch_size()' cannot learn the size of the dynamic shared memory");
  CHECK_THROWS(kiln::launch(doubled<256, false>, {.block = 128, .shared_bytes = 200'000}, x),
               "shared memory");
}
