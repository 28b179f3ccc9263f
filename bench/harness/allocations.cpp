// Stands in front of glibc's allocator to count its calls.

#include "harness/allocations.hpp"

#include <cerrno>
#include <cstddef>

using std::size_t;

namespace {

thread_local std::int64_t allocations = 0;

void* counted(void* memory) {
  ++allocations;
  return memory;
}

} // namespace

std::int64_t bench::allocations_so_far() { return allocations; }

#pragma GCC visibility push(default)
extern "C" {

void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* memory, size_t size);
void* __libc_memalign(size_t alignment, size_t size);

void* malloc(size_t size) { return counted(__libc_malloc(size)); }
void* calloc(size_t count, size_t size) { return counted(__libc_calloc(count, size)); }
void* realloc(void* memory, size_t size) { return counted(__libc_realloc(memory, size)); }
void* aligned_alloc(size_t alignment, size_t size) {
  return counted(__libc_memalign(alignment, size));
}
int posix_memalign(void** memory, size_t alignment, size_t size) {
  *memory = aligned_alloc(alignment, size);
  return *memory ? 0 : ENOMEM;
}
}
#pragma GCC visibility pop
