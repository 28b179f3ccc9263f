// Changing the sign of a NaN keeps its other bits.
// RUN: %sm_90 %s %link -o %t && %run %t
// RUN: %sm_75 %s %link -o %t.75 && %run_device %t.75
// RUN: %ptx %s | FileCheck %s
// RUN: %sm_90 %without=nan-signs %s %link -o %t.without && not %run_device %t.without
#include "Inputs/as_on_host.hpp"

template <class T, class Bits>
void check_type() {
  const std::vector<T> values = floating_edges<T, Bits>();
  constexpr Bits sign = Bits{1} << (8 * sizeof(T) - 1);
  as_on_host<[](T x, T) { return Bits(std::bit_cast<Bits>(x) ^ sign); }>(values);
  as_on_host<[](T x, T) { return Bits(std::bit_cast<Bits>(x) & ~sign); }>(values);
  as_on_host<[](T x, T y) { return y > T(0.f) ? T(-x) : y; }>(values);
  as_on_host<[](T x, T y) { return y > T(0.f) ? kiln::fabs(x) : y; }>(values);
  as_on_host<[](T x, T y) { return kiln::copysign(x, T(-y)); }>(values);
  as_on_host<[](T x, T) { return kiln::copysign(x, T(-1.f)); }>(values);
}

// The hardware negates an operand of arithmetic for free.
// CHECK-LABEL: .entry magnitude_sum
// CHECK: abs.f32
extern "C" [[kiln::kernel]] void magnitude_sum(float* x) { x[0] += kiln::fabs(x[1]); }

int main() {
  check_type<float, u32>();
  check_type<double, u64>();
  check_type<kiln::float16, u16>();
  check_type<kiln::bfloat16, u16>();
  using pair = _Float16 __attribute__((vector_size(4)));
  as_on_host<[](u32 x, u32) { return __builtin_elementwise_abs(std::bit_cast<pair>(x)); }>(
      edges<u32>());
  // Arithmetic in another format sees the bits too.
  as_on_host<[](float x, float) { return std::bit_cast<pair>(-x)[0] > 1; }>(
      floating_edges<float, u32>());
  as_on_host<[](kiln::float16 x, kiln::float16) {
    return std::bit_cast<kiln::bfloat16>(kiln::float16(-x)) > kiln::bfloat16(1.f);
  }>(floating_edges<kiln::float16, u16>());
}
