// When LLVM gives up on one part of a file, the parts under way end before the compiler does.
// The fatal error is the one that the workaround `odd-funnel-shifts` avoids.
// DEFINE: %{fail} = not %kiln -O2 -c %s -o %t/object.o -fplugin-arg-kiln-jobs=2 \
// DEFINE:   -fplugin-arg-kiln-arch=sm_90 -fplugin-arg-kiln-save-temps=%t \
// DEFINE:   -mllvm -kiln-skip-workaround=odd-funnel-shifts -fno-crash-diagnostics
// RUN: rm -rf %t && mkdir %t && %{fail} 2>&1 | FileCheck %s
// RUN: test -s %t/crashing_job.sm_90.ptx && not test -e %t/object.o
// RUN: rm -rf %t && mkdir %t && %{fail} -fno-integrated-cc1 2>&1 | FileCheck %s
// RUN: test -s %t/crashing_job.sm_90.ptx && not test -e %t/object.o
// CHECK: error in backend: unsupported library call operation
// CHECK: Running pass {{.*}} on function '@{{.*}}rotate
#include <kiln/device.hpp>

#include <array>
#include <utility>

template <int Step>
[[kiln::kernel, kiln::no_variants]] void add(kiln::view<int> y) {
  y(kiln::grid()) += Step;
}

template <int Width>
[[kiln::kernel, kiln::no_variants]] void rotate(kiln::view<int> y) {
  const auto word = static_cast<unsigned _BitInt(Width)>(y(0));
  y(1) = static_cast<int>(__builtin_elementwise_fshl(word, word, word));
}

/// Fills the first part, so that `rotate` is alone in the second.
template <int... Steps>
constexpr auto kernels_of(std::integer_sequence<int, Steps...> /*steps*/) {
  return std::array{add<Steps>..., rotate<65>};
}

auto kernels = kernels_of(std::make_integer_sequence<int, 128>());
