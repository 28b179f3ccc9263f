// Host code that calls a kernel, or asks for a thread's index, stops with a message.
// RUN: %kiln -O1 %s %link -o %t
// RUN: not --crash %t 2>&1 | FileCheck %s --check-prefix CALL
// RUN: not --crash %t index 2>&1 | FileCheck %s --check-prefix INDEX
#include <kiln/device.hpp>

// INDEX: kiln: a thread or block index exists only in a kernel
static int position() { return static_cast<int>(kiln::grid()); }

// CALL: host_misuse.cpp:[[@LINE+1]]: kernel 'store' was called as a function on the host
[[kiln::kernel]] void store(int* out) { *out = position(); }

int main(int argc, char** /*argv*/) {
  if (argc > 1)
    return position();
  store(&argc);
}
