// What the sanitizers must be told. The symbols are weak, so each is null unless the program that
// uses libkiln was built with that sanitizer.
#pragma once

#include <cstddef>

extern "C" {
// NOLINTBEGIN(bugprone-reserved-identifier)
#pragma GCC visibility push(default)
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack, const void* bottom,
                                                  std::size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack, const void** old_bottom,
                                                   std::size_t* old_size);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* start, std::size_t size);
[[gnu::weak]] void __tsan_destroy_fiber(void* fiber);
[[gnu::weak]] void* __tsan_get_current_fiber();
[[gnu::weak]] void* __tsan_create_fiber(unsigned flags);
[[gnu::weak]] void __tsan_switch_to_fiber(void* fiber, unsigned flags);
[[gnu::weak]] void __tsan_acquire(void* address);
[[gnu::weak]] void __tsan_release(void* address);
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier)
}

namespace kiln::runtime::cpu {

/// An ordering that ThreadSanitizer cannot see, because oneTBB is not instrumented.
class hidden_ordering {
public:
  void release() {
    if (__tsan_release)
      __tsan_release(this);
  }
  void acquire() {
    if (__tsan_acquire)
      __tsan_acquire(this);
  }
};

} // namespace kiln::runtime::cpu
