// Release 0.2.0's builds of the sources that objects.cpp and imports.cpp use run on today's
// runtime.
// DEFINE: %{released} = %S/Inputs/0.2.0
// RUN: rm -rf %t.lib && mkdir %t.lib && cp %{released}/libreleased.so %t.lib
// RUN: %clangxx %s %{released}/kernels.o %{released}/memory.o %{released}/variables.o \
// RUN:   %{released}/failures.o %{released}/names.o %{released}/ufuncs.o %{released}/imports.o \
// RUN:   %t.lib/libreleased.so -Wl,-rpath,%t.lib %link -o %t
// RUN: %run KILN_CACHE_DIR= %t
// RUN: %run KILN_PLAN_FOR_GPU=1 KILN_CACHE_DIR= %t
#include "Inputs/expect.hpp"

#include <kiln/detail/ufunc_keywords.hpp>

int main() {
  check_objects();
  released::check_imports();

  // This release's ufuncs take a mask.
  auto values = kiln::to_device({4, 5, 6});
  const kiln::any_view all = values;
  const kiln::any_argument operands[] = {all, all, all};
  const auto mask = kiln::to_device<bool>({true, false, true});
  kiln::ufunc("released::subtract").call_any(operands, 3, nullptr, 0, {.where = mask});
  CHECK_EQ(kiln::to_host(values), std::vector{0, 5, 0});
}
