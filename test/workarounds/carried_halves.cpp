// A loop that shifts words through a 64-bit variable keeps the last two.
// RUN: %sm_90 %s %link -o %t && %run %t
// RUN: %sm_75 %s %link -o %t.75 && %run_device %t.75
// RUN: %ptx %s | FileCheck %s
#include "Inputs/as_on_host.hpp"

// CHECK: prmt.b32 %low, %low, 0, 0x3210;

template <auto Push>
[[kiln::kernel]] void push_all(u64* window, const u32* words, int count) {
  u64 value = *window;
#pragma unroll 1
  for (int k = 0; k < count; ++k)
    value = Push(value, words[k]);
  *window = value;
}

template <auto Push>
void check_push() {
  const auto words = kiln::to_device<u32>({3, 4, 5});
  u64 expected = 0x1'0000'0002;
  for (int count = 1; count <= 3; ++count) {
    auto window = kiln::to_device<u64>({0x1'0000'0002});
    kiln::launch(push_all<Push>, {}, window.data(), words.data(), count);
    expected = Push(expected, count + 2);
    CHECK_EQ(kiln::read_element(window, 0), expected);
  }
}

int main() {
  check_push<[](u64 value, u32 word) { return value >> 32 | u64{word} << 32; }>();
  check_push<[](u64 value, u32 word) { return value << 32 | word; }>();
  using pair = u32 __attribute__((vector_size(8)));
  check_push<[](u64 value, u32 word) {
    return std::bit_cast<u64>(pair{std::bit_cast<pair>(value)[1], word});
  }>();
}
