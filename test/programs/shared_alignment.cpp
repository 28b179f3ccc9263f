// RUN: %kiln -O1 %s %link -o %t && %run %t
// RUN: %ptx %s | FileCheck %s
#include <kiln/cuda.hpp>
#include <kiln/kiln.hpp>

#include "check.hpp"

#include <vector>

struct alignas(128) line {
  float values[32];
};

// CHECK-DAG: .extern .shared .align 128 .b8
// CHECK-DAG: {{^\s*}}.shared .align 128 .b8 {{.*}}tile
// The host looks at the addresses, since the optimiser would trust the declarations.
[[kiln::kernel]] void locate(kiln::view<std::uintptr_t> addresses) {
  [[kiln::shared]] static char before[3];
  [[kiln::shared]] alignas(128) static float tile[5];
  [[kiln::shared]] static line typed;
  __shared__ __align__(128) char fixed[7];
  [[kiln::shared]] static char after[5];
  extern __shared__ __align__(128) char open[];
  const void* const all[] = {tile,
                             &typed,
                             fixed,
                             open,
                             kiln::dynamic_shared<line>().data(),
                             kiln::dynamic_shared<char>().data(),
                             before,
                             after};
  for (int i = 0; i < 8; ++i)
    addresses(i) = reinterpret_cast<std::uintptr_t>(all[i]);
}

int main() {
  std::vector<std::uintptr_t> addresses(8);
  kiln::launch(locate, {.grid = 1, .block = 1, .shared_bytes = 256}, kiln::out(addresses));
  for (int i = 0; i < 6; ++i)
    CHECK_EQ(addresses[i] % 128, 0);
  CHECK(addresses[3] == addresses[4] && addresses[3] == addresses[5]);
}
