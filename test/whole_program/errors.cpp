// What is missing, or cannot run, stops the build and says what to do.
// clang-format off
// RUN: rm -rf %t && split-file %s %t && cd %t

// RUN: not %kiln -O1 -c kernel.cpp 2>&1 | FileCheck %s --check-prefix=NO-OPTION
// NO-OPTION: kernel.cpp:4:{{.*}} 'outer(int)' has no device definition;{{.*}} use kiln_enable(... WHOLE_PROGRAM)

// RUN: %whole -O1 -c kernel.cpp outer.cpp host_only.cpp mistyped.cpp
// RUN: not %clangxx kernel.o outer.o host_only.o %link 2>&1 | FileCheck %s --check-prefix=NO-STEP
// NO-STEP: kiln_WHOLE_PROGRAM_needs_its_link_step

// RUN: not %clangxx %link_step kernel.o outer.o %link 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: %clangxx -c host_only.cpp -o plain.o
// RUN: not %clangxx %link_step kernel.o outer.o plain.o %link 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: error: outer.cpp:3:{{.*}} 'inner' has no device definition;{{.*}} built with WHOLE_PROGRAM
// MISSING-NEXT: note: kernel.cpp:4:{{.*}} reached from kernel 'step'

// RUN: not %clangxx %link_step kernel.o outer.o host_only.o %link 2>&1 | FileCheck %s --check-prefix=HOST
// HOST: error: host_only.cpp:3:{{.*}} 'level' is a variable of the host
// HOST-NEXT: note: outer.cpp:3:{{.*}} called from 'outer'
// HOST-NEXT: note: kernel.cpp:4:{{.*}} reached from kernel 'step'

// RUN: not %clangxx %link_step kernel.o outer.o mistyped.o %link 2>&1 | FileCheck %s --check-prefix=TYPE
// TYPE: outer.cpp:3: 'inner' is defined in mistyped.cpp with other parameters or another result
// RUN: not test -e a.out

// RUN: %whole -O1 -c pointers.cpp -o first.o -DNAME=first
// RUN: %whole -O1 -c pointers.cpp -o second.o -DNAME=second -fplugin-arg-kiln-checked
// RUN: not %clangxx %link_step first.o second.o %link 2>&1 | FileCheck %s --check-prefix=OPTIONS
// OPTIONS: the kernels 'first' and 'second' may pass addresses {{.*}} give their files the same

// RUN: not %whole -save-temps -c outer.cpp 2>&1 | FileCheck %s --check-prefix=TEMPS
// TEMPS: 'whole-program' does not work with -save-temps

// RUN: %clangxx -c damaged.cpp newer.cpp
// RUN: not %clangxx %link_step damaged.o kernel.o %link 2>&1 | FileCheck %s --check-prefix=DAMAGED
// DAMAGED: kiln: error: the IR that an object keeps for Kiln is damaged
// RUN: not %clangxx %link_step newer.o kernel.o %link 2>&1 | FileCheck %s --check-prefix=NEWER
// NEWER: kiln: error: an object was built by a newer Kiln

// RUN: %whole -O1 -c inner.cpp && %clangxx %link_step kernel.o outer.o inner.o %link
// RUN: not --crash ./a.out 2>&1 | FileCheck %s --check-prefix=CALLED
// CALLED: kernel.cpp:3: kernel 'step' was called as a function on the host

//--- kernel.cpp
#include <kiln/device.hpp>
int outer(int);
[[kiln::kernel]] void step(int* out) {
  *out = outer(*out);
}
int main() {
  void (*volatile hidden)(int*) = step;
  hidden(nullptr);
}

//--- outer.cpp
extern "C" int inner(int);
int outer(int x) {
  return inner(x) + 1;
}

//--- inner.cpp
extern "C" int inner(int x) { return x; }

//--- host_only.cpp
static int level;
void raise_level() { ++level; }
extern "C" int inner(int x) { return x + level; }

//--- mistyped.cpp
extern "C" float inner(float x) { return x; }

//--- pointers.cpp
#include <kiln/device.hpp>
[[kiln::kernel]] void NAME(void (**function)()) { (*function)(); }

//--- damaged.cpp
asm(R"(.section .kiln.ir,"R"; .ascii "KNIR"; .long 1, 4, 4, 0; .text)");

//--- newer.cpp
asm(R"(.section .kiln.ir,"R"; .ascii "KNIR"; .long 2, 0, 0; .text)");
