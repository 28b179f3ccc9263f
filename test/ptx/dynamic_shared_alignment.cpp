// Padding takes bytes from a launch, so dynamic shared memory is aligned only as far as it must be.
// RUN: %ptx %s -DALIGNMENT=4 | FileCheck %s -DALIGNED=16
// RUN: %ptx %s -DALIGNMENT=128 | FileCheck %s -DALIGNED=128
// RUN: %ptx %s -DALIGNMENT=64 -O0 | FileCheck %s -DALIGNED=64
#include <kiln/device.hpp>

struct alignas(ALIGNMENT) element {
  int value;
};

// CHECK: .extern .shared .align [[ALIGNED]] .b8
[[kiln::kernel]] void read(int* out) { *out = kiln::dynamic_shared<element>()(1).value; }
