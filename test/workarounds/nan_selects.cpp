// A bound that lets a NaN through keeps its bits.
// RUN: %sm_90 %s %link -o %t && %run %t
// RUN: %sm_75 %s %link -o %t.75 && %run_device %t.75
// RUN: %ptx %s | FileCheck %s
#include "Inputs/as_on_host.hpp"

// CHECK: prmt.b32 %held{{.*}} selp.f32

// With both kinds of halves in it, a function compares a copy of `x`; see ReinterpretedHalves.cpp.
std::array<float, 3> bound_beside_halves(float x, float y) {
  const float number = y > 0 ? y : 0.f;
  return {std::clamp(x, 2.f, 8.f), kiln::float16(number), kiln::bfloat16(number)};
}

[[gnu::noinline]] float one_if_below(float tested, float chosen) {
  return tested < 1 ? 1.f : chosen;
}

int main() {
  const std::vector<float> values = floating_edges<float, u32>();
  as_on_host<[](float x, float) { return std::max(x, 1.f); }>(values);
  as_on_host<[](float x, float) { return std::min(x, 0.f); }>(values);
  as_on_host<[](float x, float) { return std::clamp(x, -2.f, 0.75f); }>(values);
  as_on_host<[](float x, float y) { return std::max({x, -0.25f, y}); }>(values);
  as_on_host<bound_beside_halves>(values);
  as_on_host<[](float x, float) { return one_if_below(x, x); }>(values);
}
