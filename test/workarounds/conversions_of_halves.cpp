// A vector of `_Float16` converts to one of `__bf16`, and back.
// RUN: %sm_90 %s %link -o %t && %run %t
// RUN: not %sm_90 %without=conversions-of-halves %may_crash -c %s -o %t.o
#include "Inputs/as_on_host.hpp"
#include "Inputs/round_to_bfloat.hpp"

using halves = _Float16 __attribute__((vector_size(4)));
using bfloats = __bf16 __attribute__((vector_size(4)));

[[kiln::kernel]] void convert(u32* bits) {
  bits[0] = std::bit_cast<u32>(__builtin_convertvector(std::bit_cast<halves>(bits[0]), bfloats));
  bits[1] = std::bit_cast<u32>(__builtin_convertvector(std::bit_cast<bfloats>(bits[1]), halves));
}

int main() {
  // 1 + 2⁻⁸ + 2⁻¹⁰, which rounds up, and -2⁻²⁴; then 2¹⁶, which overflows, and 1.5.
  auto bits = kiln::to_device<u32>({0x3c05'8001, 0x4780'3fc0});
  kiln::launch(convert, {}, bits.data());
  CHECK_EQ(kiln::to_host(bits), std::vector<u32>{0x3f81'b380, 0x7c00'3e00});
}
