// RUN: %ptx %s | FileCheck %s --implicit-check-not=ld.global.nc
// RUN: %device_ir %s | FileCheck %s --check-prefix=IR --implicit-check-not='fence '
// An acquire or a release orders the caller's accesses too, when its function is not inlined.

#include <kiln/device.hpp>

using kiln::view;

extern "C" {

[[gnu::noinline]] void await(int* flag) {
  while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE)) {
  }
}
[[gnu::noinline]] void lock(int* word) {
  while (__atomic_exchange_n(word, 1, __ATOMIC_ACQUIRE)) {
  }
}
[[gnu::noinline]] void unlock(int* word) { __atomic_store_n(word, 0, __ATOMIC_RELEASE); }

// CHECK-LABEL: .entry consume(
// CHECK: ld.global
// CHECK: call
// CHECK: ld.global
[[kiln::kernel]] void consume(view<int> flag, view<const int> data, view<int> seen) {
  seen(0) = data(0);
  await(&flag(0));
  seen(1) = data(0);
}

// A variant that lost the second load would be kept, as it has fewer accesses.
// IR: define {{.*}} @locked(
// IR-NOT: @"locked$
[[kiln::kernel]] void locked(view<int> word, view<int> total) {
  for (int k = 0; k < 2; ++k) {
    lock(&word(0));
    total(0) += 1;
    unlock(&word(0));
  }
}
}
