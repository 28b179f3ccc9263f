// A carry gets from one statement of PTX to the next, whatever else sets the flag between them.
// RUN: %sm_90 %s %link -o %t && %run_device %t
// RUN: %sm_75 -O0 -g %s %link -o %t && %run_device %t
// RUN: %ptx %s | FileCheck %s --implicit-check-not=add_first
#include "Inputs/as_on_host.hpp"

#include <kiln/ptx.hpp>

using kiln::ptx;

// A chain that nothing interrupts stays as it is.
// CHECK-LABEL: .entry uninterrupted
// CHECK-NOT: %kiln_carry
// CHECK: ret;
extern "C" [[kiln::kernel, kiln::no_variants]] void uninterrupted(u32* x, u128* wide) {
  if (!kiln::target::sm())
    return;
  const u32 low = ptx<"add.cc.u32 %0, %1, %2;", u32>(x[0], x[1]);
  x[0] = ptx<"addc.u32 %0, %1, 0;", u32>(low);
  if (x[0] == 7)
    *wide += wide[1];
}

[[gnu::noinline]] u128 far_sum(u128 a, u128 b) { return a + b; }

enum class between { wide_sum, wide_difference, call };

template <between Kind>
u32 interruption(u32 a, u32 b) {
  const u128 x = u128{a} * 0x9e3779b97f4a7c15, y = u128{b} * 0xc2b2ae3d27d4eb4f;
  if constexpr (Kind == between::wide_sum)
    return static_cast<u32>((x + ~y) >> 64);
  else if constexpr (Kind == between::wide_difference)
    return static_cast<u32>((y - x) >> 64);
  else
    return static_cast<u32>(far_sum(x, ~y) >> 64);
}

template <between Kind>
u32 after_carry(u32 a, u32 b) {
  if (!kiln::target::sm())
    return interruption<Kind>(a + b, b) + (a + b < a);
  const u32 low = ptx<"add.cc.u32 %0, %1, %2;", u32>(a, b);
  return ptx<"addc.u32 %0, %1, 0;", u32>(interruption<Kind>(low, b));
}

u32 after_borrows(u32 a, u32 b) {
  u32 sum = a - b;
  bool borrow = a < b;
  if (kiln::target::sm())
    ptx<"sub.cc.u32 %0, %1, %2;", u32>(a, b);
  for (u32 round = 0; round <= (b & 3); ++round) {
    const u32 next = interruption<between::wide_sum>(sum, b);
    sum = kiln::target::sm() ? ptx<"subc.cc.u32 %0, %1, %2;", u32>(next, a) : next - a - borrow;
    borrow = next < u64{a} + borrow;
  }
  return sum;
}

[[gnu::always_inline]] inline u32 carry_of(u32 a, u32 b) {
  return ptx<"add.cc.u32 %0, %1, %2; addc.u32 %0, 0, 0;", u32>(a, b);
}

/// The optimiser would sink the whole chain to its use, between the other two statements.
u32 around_whole_chain(u32 a, u32 b) {
  if (!kiln::target::sm())
    return (a + b < a) + (a & 1 ? 2 * (~a + ~b < ~a) : 0);
  const u32 other = carry_of(~a, ~b);
  ptx<"add.cc.u32 %0, %1, %2;", u32>(a, b);
  return a & 1 ? ptx<"addc.u32 %0, %1, %1;", u32>(other) : ptx<"addc.u32 %0, 0, 0;", u32>();
}

u32 from_unused_chain(u32 a, u32 b) {
  if (!kiln::target::sm())
    return a + b < a;
  carry_of(a, b);
  return ptx<"addc.u32 %0, 0, 0;", u32>();
}

[[gnu::noinline]] u32 add_first(u32 a, u32 b) { return ptx<"add.cc.u32 %0, %1, %2;", u32>(a, b); }
[[gnu::noinline]] u32 add_next(u32 a) { return ptx<"addc.u32 %0, %1, 0;", u32>(a); }
[[gnu::noinline]] u32 add_last(u32 a) { return add_next(a); }

u32 through_functions(u32 a, u32 b) {
  return kiln::target::sm() ? add_last(add_first(a, b)) : a + b + (a + b < a);
}

int main() {
  as_on_host<after_carry<between::wide_sum>>(edges<u32>());
  as_on_host<after_carry<between::wide_difference>>(edges<u32>());
  as_on_host<after_carry<between::call>>(edges<u32>());
  as_on_host<after_borrows>(edges<u32>());
  as_on_host<around_whole_chain>(edges<u32>());
  as_on_host<from_unused_chain>(edges<u32>());
  as_on_host<through_functions>(edges<u32>());
}
