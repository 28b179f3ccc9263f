// An integer of over 64 bits can be rotated, also if its width is no power of two.
// RUN: %sm_90 %s %link -o %t && %run %t
// RUN: not %sm_90 %without=odd-funnel-shifts %may_crash -c %s -o %t.o
#include "Inputs/as_on_host.hpp"

/// The count uses all the bits, so its remainder does too.
template <unsigned Width, bool Left>
u128 shifted(u64 x, u64 n) {
  using word = unsigned _BitInt(Width);
  const auto high = word(u128(x) << 61 ^ n), low = word(u128(~n) << 64 | x);
  const auto count = word(u128(x) << 64 | n);
  return Left ? __builtin_elementwise_fshl(high, low, count)
              : __builtin_elementwise_fshr(high, low, count);
}

int main() {
  const std::vector<u64> values = {0, 1, 63, 64, 65, 99, 100, 0x1234'5678'9abc'def1, ~0UL};
  as_on_host<shifted<65, true>>(values);
  as_on_host<shifted<65, false>>(values);
  as_on_host<shifted<100, true>>(values);
  as_on_host<shifted<127, false>>(values);
}
