// Only a kernel that can still fail after optimisation has any code or parameter for it.
// RUN: %ptx %s | grep -F atom.acquire.gpu.cas
// RUN: %ptx -fplugin-arg-kiln-checked %s | FileCheck %s --check-prefixes CHECK,CHECKED
// RUN: %ptx %s | FileCheck %s --check-prefixes CHECK,UNCHECKED
#include <kiln/device.hpp>

#include <array>
#include <cassert>

struct shape {
  virtual int sides() const = 0;
};
struct triangle : shape {
  int sides() const override { return 3; }
};
struct square : shape {
  int sides() const override { return 4; }
};

// CHECK-LABEL: .entry proved(
// CHECK-NEXT:  proved_param_0{{$}}
// CHECK-NOT:   kiln_report_failure
// CHECK:       ret;
extern "C" [[kiln::kernel]] void proved(unsigned* out) {
  const std::array<unsigned, 2> pair = {out[1], out[2]};
  assert(out[0] % 2 < 2);
  const triangle three;
  const square four;
  out[0] = pair.at(out[0] % 2) + (out[3] ? static_cast<const shape&>(three) : four).sides();
}

// CHECK-LABEL: .entry asserts(
// CHECK:       asserts_param_1{{$}}
// CHECK:       kiln_report_failure
extern "C" [[kiln::kernel]] void asserts(int n) { assert(n > 0); }

// CHECK-LABEL:   .entry indexes(
// CHECKED:       kiln_report_failure
// UNCHECKED-NOT: kiln_report_failure
extern "C" [[kiln::kernel]] void indexes(kiln::view<int> out) { out(kiln::grid()) = 1; }
// CHECK-LABEL:   .entry last(
extern "C" [[kiln::kernel]] void last() {}
