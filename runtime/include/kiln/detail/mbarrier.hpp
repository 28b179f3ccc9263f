// The GPU's barriers in shared memory, which count threads and the bytes of copies. Each function
// takes a barrier's `shared_address`, and must be reached only where the GPU has its instruction.
#pragma once

#include <kiln/ptx.hpp>

namespace kiln::detail {

/// Asynchronous copies read only global memory, and take this kind of address.
KILN_DETAIL_INLINE bool is_global(const void* pointer) noexcept {
  return target::sm() >= 80 && ptx<"isspacep.global %0, %1;", bool>(pointer);
}
KILN_DETAIL_INLINE std::uint64_t global_address(const void* pointer) noexcept {
  return target::sm() >= 80 ? ptx<"cvta.to.global.u64 %0, %1;", std::uint64_t>(pointer) : 0;
}

namespace mbarrier {

KILN_DETAIL_INLINE void initialize(std::uint32_t barrier, std::uint32_t arrivals) noexcept {
  if (target::sm() >= 80)
    ptx<"mbarrier.init.shared.b64 [%0], %1;">(barrier, arrivals);
}

KILN_DETAIL_INLINE void invalidate(std::uint32_t barrier) noexcept {
  if (target::sm() >= 80)
    ptx<"mbarrier.inval.shared.b64 [%0];">(barrier);
}

KILN_DETAIL_INLINE void arrive(std::uint32_t barrier) noexcept {
  if (target::sm() >= 80)
    ptx<"mbarrier.arrive.shared.b64 _, [%0];">(barrier);
}

/// The phase then also waits for `bytes` of bulk copies.
KILN_DETAIL_INLINE void arrive_expecting(std::uint32_t barrier, std::uint32_t bytes) noexcept {
  if (target::sm() >= 90)
    ptx<"mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;">(barrier, bytes);
}

/// Whether the phase of this `parity` is complete.
KILN_DETAIL_INLINE bool is_complete(std::uint32_t barrier, std::uint32_t parity) noexcept {
  return target::sm() >= 80 &&
         ptx<"mbarrier.test_wait.parity.shared.b64 %0, [%1], %2;", bool>(barrier, parity);
}

KILN_DETAIL_INLINE void wait(std::uint32_t barrier, std::uint32_t parity) noexcept {
  if (target::sm() >= 90)
    while (!ptx<"mbarrier.try_wait.parity.shared.b64 %0, [%1], %2;", bool>(barrier, parity)) {
    }
  else if (target::sm() >= 80)
    while (!is_complete(barrier, parity)) {
    }
}

/// Bulk copies that start after this see all that this thread has seen.
KILN_DETAIL_INLINE void publish_to_copies() noexcept {
  if (target::sm() >= 90)
    ptx<"fence.proxy.async;">();
}

/// True in one lane of a whole warp. After this, `ptxas` knows that a copy's operands are uniform.
KILN_DETAIL_INLINE bool elect() noexcept {
  return target::sm() >= 90 && ptx<"elect.sync _|%0, 0xffffffff;", bool>();
}

KILN_DETAIL_INLINE void clear_count(std::uint32_t word) noexcept {
  if (target::sm() >= 90)
    ptx<"st.shared.u32 [%0], 0;">(word);
}

/// Counts a word up, and from `last` to zero. Returns its old value.
KILN_DETAIL_INLINE std::uint32_t count_round(std::uint32_t word, std::uint32_t last) noexcept {
  if (target::sm() >= 90)
    return ptx<"atom.relaxed.cta.shared.inc.u32 %0, [%1], %2;", std::uint32_t>(word, last);
  return 0;
}

} // namespace mbarrier
} // namespace kiln::detail
