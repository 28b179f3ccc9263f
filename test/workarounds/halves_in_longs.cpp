// Three differences of halves and a constant keep their places in 64 bits.
// RUN: %sm_90 %s %link -o %t && %run %t
// RUN: %sm_75 %s %link -o %t.75 && %run_device %t.75
// RUN: %ptx %s | FileCheck %s
#include "Inputs/as_on_host.hpp"

// CHECK: mov.b64 {{.*}}, 0, 0, 0};

using half = kiln::float16;
using halves = kiln::vec<half, 4>;

// The defect depends on the choice of registers, which the second store changes.
template <bool IsGuarded, bool Wraps, bool IsVolatile>
[[kiln::kernel, kiln::no_variants]] void subtract(halves* y, const halves* x, const half* z,
                                                  long* other, u32 period, long n) {
  const u32 i = kiln::grid();
  if (IsGuarded && i >= n)
    return;
  const u32 j = Wraps ? (i + period) % period : i;
  const halves a = x[i];
  const half b = IsVolatile ? kiln::ldcv(z, j) : z[j];
  other[i] = int(other[i]) & std::abs(int(other[i % period]));
  y[i] = halves{half::from_bits(3), half::from_bits(0xffc0), half(0.f), half(-1.40625f)} -
         halves{b, a.y, a.x, b};
}

template <bool... Forms>
void check_form() {
  auto x = kiln::mapped_array<halves>(1), y = kiln::mapped_array<halves>(1);
  auto z = kiln::mapped_array<half>(1);
  auto other = kiln::mapped_array<long>(1);
  x.data()[0] = {half(1.5f), half(3.f), half(5.f), half(7.f)};
  z.data()[0] = half(-8.f);
  kiln::launch(subtract<Forms...>, {.block = 1}, y.data(), x.data(), z.data(), other.data(), 1U, 1);
  kiln::synchronize();
  const halves got = y.data()[0];
  CHECK_EQ(float(got.x), 8.f);
  CHECK(kiln::isnan(got.y));
  CHECK_EQ(float(got.z), -1.5f);
  CHECK_EQ(float(got.w), 6.59375f);
}

int main() {
  check_form<true, false, true>();
  check_form<false, true, true>();
  check_form<false, true, false>();
}
