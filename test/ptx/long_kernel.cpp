// A long kernel skips the vectoriser only if that could join nothing.
// RUN: %ptx %s | FileCheck %s
#include <kiln/device.hpp>

#include <utility>

struct alignas(8) pair {
  float first, second;
};

template <int... Steps>
[[gnu::always_inline]] inline float scattered(const float* x,
                                              std::integer_sequence<int, Steps...>) {
  float sum = 0;
  (void)std::initializer_list<float>{(sum = sum * 3 + x[37 * Steps])...};
  return sum;
}

// CHECK-LABEL: .entry {{.*}}joined
// CHECK: ld.global{{.*}}.{{v2.b32|b64}}
[[kiln::kernel]] void joined(const pair* ends, const float* x, float* y) {
  *y = scattered(x, std::make_integer_sequence<int, 800>()) * ends->first + ends->second;
}
