// Released objects run on today's runtime.
// DEFINE: %{released} = %S/Inputs/0.1.0
// RUN: rm -rf %t.lib && mkdir %t.lib && cp %{released}/libreleased.so %t.lib
// RUN: %clangxx %s %{released}/kernels.o %{released}/memory.o %{released}/variables.o \
// RUN:   %{released}/failures.o %{released}/names.o %{released}/ufuncs.o %t.lib/libreleased.so \
// RUN:   -Wl,-rpath,%t.lib %link -o %t
// RUN: %run %t
// RUN: %run KILN_PLAN_FOR_GPU=1 %t
#include "Inputs/expect.hpp"

int main() { check_objects(); }
