// What compiled kernels and libkiln agree on. Objects built against this stay in use, so these
// layouts and signatures never change: later releases add members at the end, or new functions.
#pragma once

#include <kiln/detail/config.hpp>
#include <kiln/detail/failure.hpp>
#include <kiln/detail/operations.hpp>

#include <cstdint>

namespace kiln::detail {

/// One for each object file that defines kernels.
struct module_record {
  const char* manifest;
  std::uint64_t manifest_size;
  const void* fat_binary;
  const void* const* addresses; ///< the host functions and variables that the manifest refers to
  std::uint64_t address_count;
};

/// Positions in `thread_context::registers`. Each of the first four is followed by its y and z.
/// There will be no more: a new register is worked out from these and the `launch_context`.
enum special_register : std::uint8_t {
  thread_idx_x = 0,
  block_idx_x = 3,
  block_dim_x = 6,
  grid_dim_x = 9,
  dynamic_shared_size = 12,
  special_register_count = 13,
};

/// What all threads of a launch on the CPU back end share. This is the part of their context that
/// grows, at its end. A manifest says how long it was for its code, and a libkiln whose own is
/// shorter refuses the file.
struct launch_context {
  failure_report failure;
};

/// What a thread of the CPU back end knows about itself. Compiled code passes copies of it to the
/// code of other files, so it cannot grow: an older object's copy would lack the new members.
struct thread_context {
  std::uint32_t registers[special_register_count];
  char* shared; ///< the block's static shared variables
  char* dynamic_shared;
  launch_context* launch;
};

/// Runs one thread of a kernel that needs fibers. For any other kernel it runs every thread of the
/// block, and ignores the thread index in `context`.
using cpu_entry = void (*)(const void* parameter_block, const thread_context* context);

/// Evaluates one default argument into the `argument_t` at `object`.
using default_maker = void (*)(void* object);

} // namespace kiln::detail

extern "C" {

/// Called before any other constructor of the program or library, and after its last destructor.
KILN_DETAIL_API void kiln_register_module(const kiln::detail::module_record* record) noexcept;
KILN_DETAIL_API void kiln_unregister_module(const kiln::detail::module_record* record) noexcept;

/// Host code called a kernel as a function. Prints that and aborts: Clang has seen that the
/// kernel cannot throw, so its callers cannot unwind.
[[noreturn]] KILN_DETAIL_API void kiln_kernel_called(const kiln::detail::module_record* record,
                                                     std::uint32_t kernel_index) noexcept;

/// The same for a kernel that the link step built. `symbol` only keeps such callers unlike.
[[noreturn]] KILN_DETAIL_API void
kiln_deferred_kernel_called(const char* location, const char* name, const char* symbol) noexcept;

/// Host code reached something that exists only in a kernel, at `site` ("file:line"). Prints that
/// and aborts, since the callers may be `noexcept`.
[[noreturn]] KILN_DETAIL_API void kiln_outside_kernel(const char* what, const char* site) noexcept;

/// The running thread's slot for its context. A function that is called through a pointer reads it;
/// an entry that runs a whole block sets it, and the fiber scheduler sets it at every switch.
KILN_DETAIL_API const kiln::detail::thread_context** kiln_cpu_context_slot() noexcept;

/// The thread of `context` has failed, and returns from its kernel next. See `failure_report`.
KILN_DETAIL_API void kiln_cpu_fail(const kiln::detail::thread_context* context, const char* site,
                                   const char* format, const char* text, std::int64_t first,
                                   std::int64_t second) noexcept;

/// The running thread, which is on a fiber, has come to the end of its kernel without a `return`.
KILN_DETAIL_API void kiln_cpu_reach_end() noexcept;

// The CPU form of the primitive `__kiln_NAME(arguments...)` is `kiln_cpu_NAME(context, site,
// arguments...)`, where `site` is the "file:line" of the call.

KILN_DETAIL_API void kiln_cpu_syncthreads(const kiln::detail::thread_context* context,
                                          const char* site) noexcept;
KILN_DETAIL_API std::uint32_t kiln_cpu_laneid(const kiln::detail::thread_context* context,
                                              const char* site) noexcept;
KILN_DETAIL_API std::uint32_t kiln_cpu_activemask(const kiln::detail::thread_context* context,
                                                  const char* site) noexcept;
KILN_DETAIL_API void kiln_cpu_syncwarp(const kiln::detail::thread_context* context,
                                       const char* site, std::uint32_t mask) noexcept;
KILN_DETAIL_API std::uint32_t kiln_cpu_shfl_sync(const kiln::detail::thread_context* context,
                                                 const char* site, std::uint32_t operation,
                                                 std::uint32_t mask, std::uint32_t value,
                                                 std::uint32_t lane, std::uint32_t width) noexcept;
KILN_DETAIL_API std::uint32_t kiln_cpu_vote_sync(const kiln::detail::thread_context* context,
                                                 const char* site, std::uint32_t operation,
                                                 std::uint32_t mask,
                                                 std::uint32_t predicate) noexcept;
KILN_DETAIL_API std::uint32_t kiln_cpu_match_sync(const kiln::detail::thread_context* context,
                                                  const char* site, std::uint32_t operation,
                                                  std::uint32_t mask, std::uint64_t value) noexcept;
KILN_DETAIL_API std::uint32_t kiln_cpu_syncthreads_vote(const kiln::detail::thread_context* context,
                                                        const char* site, std::uint32_t vote,
                                                        std::uint32_t predicate) noexcept;
KILN_DETAIL_API void kiln_cpu_threadfence(const kiln::detail::thread_context* context,
                                          const char* site, std::uint32_t scope) noexcept;
KILN_DETAIL_API void kiln_cpu_nanosleep(const kiln::detail::thread_context* context,
                                        const char* site, std::uint32_t nanoseconds) noexcept;
KILN_DETAIL_API void kiln_cpu_this_grid(const kiln::detail::thread_context* context,
                                        const char* site) noexcept;
KILN_DETAIL_API void kiln_cpu_grid_sync(const kiln::detail::thread_context* context,
                                        const char* site) noexcept;
KILN_DETAIL_API std::uint32_t kiln_cpu_cluster_register(const kiln::detail::thread_context* context,
                                                        const char* site,
                                                        std::uint32_t which) noexcept;
KILN_DETAIL_API void kiln_cpu_cluster_arrive(const kiln::detail::thread_context* context,
                                             const char* site) noexcept;
KILN_DETAIL_API void kiln_cpu_cluster_wait(const kiln::detail::thread_context* context,
                                           const char* site) noexcept;
KILN_DETAIL_API void* kiln_cpu_cluster_map(const kiln::detail::thread_context* context,
                                           const char* site, void* shared,
                                           std::uint32_t rank) noexcept;
/// Called in each pass of a loop that may be waiting for another thread.
KILN_DETAIL_API void kiln_cpu_poll(const kiln::detail::thread_context* context,
                                   const char* site) noexcept;
}
