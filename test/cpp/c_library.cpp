// A C library runs unmodified, though its tables lack `const`.
// RUN: %kiln -O2 %s %link -o %t && %run %t
// RUN: not %kiln -O2 -DESCAPES -c -o /dev/null %s 2>&1 | FileCheck %s
#include "check.hpp"

#include <kiln/kiln.hpp>

#define STB_PERLIN_IMPLEMENTATION
#include <stb/stb_perlin.h>

static float noise(kiln::index_t i) {
  const float x = 0.37f * static_cast<float>(i);
  return stb_perlin_noise3(x, 0.5f, 1.25f, 0, 0, 0) + stb_perlin_fbm_noise3(0.1f, x, 2, 2, 0.5f, 3);
}

#ifdef ESCAPES
// CHECK: 'stb__perlin_randtab' is a variable of the host
unsigned char* table() { return stb__perlin_randtab; }
#endif

struct point {
  float x = 0, y = 0;
};

/// Members that start at zero are no reason to refuse a shared variable.
[[kiln::kernel]] void reverse(kiln::view<float> values) {
  [[kiln::shared]] static point tile[64];
  tile[kiln::grid()] = {noise(kiln::grid()), 0};
  kiln::syncthreads();
  values(kiln::grid()) = tile[63 - kiln::grid()].x;
}

int main() {
  auto values = kiln::zeros<float>(64);
  kiln::launch(reverse, {.grid = 1, .block = 64}, values);
  const auto found = kiln::to_host(values);
  for (int i = 0; i < 64; ++i)
    CHECK_NEAR(found[63 - i], noise(i), 1e-4);
  CHECK(found[0] != found[1]);
}
