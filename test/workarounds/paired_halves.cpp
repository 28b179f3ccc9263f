// An operation on halves keeps its operand, also if a select may replace that before the next one.
// RUN: %sm_90 %s %link -o %t && %run %t
// RUN: %sm_75 %s %link -o %t.75 && %run_device %t.75
// RUN: %ptx %s | FileCheck %s
#include "Inputs/as_on_host.hpp"

// CHECK: mul{{.*}}.bf16 {{.*}}%own

/// Each result has a store of its own, so that only `ptxas` joins the operations.
template <class T, auto Operation>
[[kiln::kernel, kiln::no_variants]] void twice(T* __restrict y, const T* __restrict x, bool keeps) {
  const kiln::index_t i = kiln::grid();
  const T a = x[i], b = x[i + 2], c = x[i + 4];
  const T other = std::bit_cast<T>(u16(std::bit_cast<u16>(x[i + 6]) + 0x100));
  const T first = Operation(b, a);
  const T second = Operation(keeps ? a : other, c);
  y[i] = first;
  y[i + 2] = first - second;
}

template <class T, auto Operation>
void check_twice() {
  const T a(1.5f), b(2.f), c(0.5f), other(7.f), unused(0.f);
  const T stored = std::bit_cast<T>(u16(std::bit_cast<u16>(other) - 0x100));
  const auto x = kiln::to_device<T>({a, unused, b, unused, c, unused, stored});
  auto y = kiln::zeros<T>(3);
  kiln::launch(twice<T, Operation>, {}, y.data(), x.data(), false);
  CHECK_EQ(float(kiln::read_element(y, 2)), float(Operation(b, a) - Operation(other, c)));
}

template <class T>
void check_type() {
  check_twice<T, [](T x, T y) { return x * y; }>();
  check_twice<T, [](T x, T y) { return x + y; }>();
  check_twice<T, [](T x, T y) { return kiln::fmin(x, y); }>();
  check_twice<T, [](T x, T y) { return kiln::fma(x, y, y); }>();
}

int main() {
  check_type<kiln::bfloat16>();
  check_type<kiln::float16>();
}
