// The canonical form of a number is itself, and that of a NaN is quiet.
// RUN: %sm_90 %s %link -o %t && %run_device %t
// RUN: not %sm_90 %without=canonical-forms %may_crash -c %s -o %t.o
#include "Inputs/as_on_host.hpp"
#include "Inputs/round_to_bfloat.hpp"

template <class T, class Bits>
[[kiln::kernel]] void canonicalize(Bits* bits) {
  *bits = std::bit_cast<Bits>(__builtin_elementwise_canonicalize(std::bit_cast<T>(*bits)));
}

template <class T, class Bits>
Bits canonical(Bits bits) {
  auto place = kiln::to_device<Bits>({bits});
  kiln::launch(canonicalize<T, Bits>, {}, place.data());
  return kiln::read_element(place, 0);
}

int main() {
  using halves = _Float16 __attribute__((vector_size(4)));
  using bfloats = __bf16 __attribute__((vector_size(4)));
  CHECK_EQ(canonical<__bf16>(u16{0x8001}), 0x8001);
  CHECK_EQ(canonical<__bf16>(u16{0x7f81}), 0x7fc1);
  CHECK_EQ(canonical<bfloats>(0xff85'7f80U), 0xffc5'7f80U);
  CHECK_EQ(canonical<halves>(0x8000'7c01U), 0x8000'7e01U);
  CHECK_EQ(canonical<float>(0x7f80'0001U), 0x7fc0'0001U);
  CHECK_EQ(canonical<double>(0x7ff0'0000'0000'0001UL), 0x7ff8'0000'0000'0001UL);
}
