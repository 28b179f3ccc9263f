// The bits of one kind of half compare as the other kind.
// RUN: %sm_90 %s %link -o %t && %run %t
// RUN: %sm_75 %s %link -o %t.75 && %run_device %t.75
// RUN: not %sm_90 %without=reinterpreted-halves -c %s -o %t.o
#include "Inputs/as_on_host.hpp"

using kiln::bfloat16, kiln::float16;

template <class From, class To>
void check_casts() {
  const std::vector<float> values = {0.f, -0.f, 1.f, -2.5f, 1e-7f, -1e-9f, 255.f, 1e30f};
  static constexpr auto cast = [](float x) { return std::bit_cast<To>(From(x)); };
  as_on_host<[](float x, float) { return cast(x) != To(0.f); }>(values);
  as_on_host<[](float x, float) { return float(cast(x)) == 0; }>(values);
  as_on_host<[](float x, float) { return kiln::fabs(double(float(cast(x)))) <= 0; }>(values);
  as_on_host<[](float x, float y) { return float(x < y ? cast(x) : cast(y)) == 0; }>(values);
  as_on_host<[](float x, float) { return float(cast(1e30f)) > x; }>(values);
}

int main() {
  check_casts<float16, bfloat16>();
  check_casts<bfloat16, float16>();
}
