// The GPU's meaning of the primitives through which threads work together.
#include <kiln/detail/operations.hpp>

using namespace kiln::detail;

unsigned readWorkspaceHigh() asm("llvm.nvvm.read.ptx.sreg.envreg1");
unsigned readWorkspaceLow() asm("llvm.nvvm.read.ptx.sreg.envreg2");

namespace {

/// Under a cooperative launch the driver gives the grid a workspace, whose second word is for the
/// barrier. It is used here as nvcc's code uses it, since one kernel leaves it to the next.
unsigned* gridBarrierWord() {
  const auto address =
      static_cast<unsigned long long>(readWorkspaceHigh()) << 32 | readWorkspaceLow();
  if (address == 0)
    __builtin_trap();
  return reinterpret_cast<unsigned*>(address) + 1; // NOLINT(performance-no-int-to-ptr)
}

/// The blocks' shares add up to the top bit, which therefore flips when the last one arrives.
void meetOtherBlocks(unsigned* word) {
  constexpr unsigned topBit = 1U << 31;
  const unsigned blocks = __nvvm_read_ptx_sreg_nctaid_x() * __nvvm_read_ptx_sreg_nctaid_y() *
                          __nvvm_read_ptx_sreg_nctaid_z();
  const bool isFirstBlock = (__nvvm_read_ptx_sreg_ctaid_x() | __nvvm_read_ptx_sreg_ctaid_y() |
                             __nvvm_read_ptx_sreg_ctaid_z()) == 0;
  const unsigned share = isFirstBlock ? topBit - (blocks - 1) : 1;
  unsigned before = 0;
  asm volatile("atom.release.gpu.global.add.u32 %0, [%1], %2;"
               : "=r"(before)
               : "l"(word), "r"(share)
               : "memory");
  // NOLINTNEXTLINE(bugprone-infinite-loop): the assembly writes `now`
  for (unsigned now = before; ((now ^ before) & topBit) == 0;)
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(now) : "l"(word) : "memory");
}

} // namespace

extern "C" {

alignas(16) extern __attribute__((address_space(3))) char kiln_dynamic_shared_memory[];

void* __kiln_dynamic_shared() { return (char*)kiln_dynamic_shared_memory; }

unsigned __kiln_laneid() { return __nvvm_read_ptx_sreg_laneid(); }
unsigned __kiln_activemask() { return __nvvm_activemask(); }
void __kiln_syncwarp(unsigned mask) { __nvvm_bar_warp_sync(mask); }
void __kiln_nanosleep(unsigned nanoseconds) { __nvvm_nanosleep(nanoseconds); }

unsigned __kiln_shfl_sync(unsigned operation, unsigned mask, unsigned value, unsigned lane,
                          unsigned width) {
  // The bits of a lane's number that name its group, and below them the lane that bounds a group.
  const unsigned group = (32 - width) << 8;
  constexpr unsigned lastLane = 31;
  switch (operation) {
  case shuffle_index:
    return __nvvm_shfl_sync_idx_i32(mask, value, lane, group | lastLane);
  case shuffle_up:
    return __nvvm_shfl_sync_up_i32(mask, value, lane, group);
  case shuffle_down:
    return __nvvm_shfl_sync_down_i32(mask, value, lane, group | lastLane);
  default:
    return __nvvm_shfl_sync_bfly_i32(mask, value, lane, group | lastLane);
  }
}

unsigned __kiln_vote_sync(unsigned operation, unsigned mask, unsigned predicate) {
  switch (operation) {
  case vote_all:
    return __nvvm_vote_all_sync(mask, predicate);
  case vote_any:
    return __nvvm_vote_any_sync(mask, predicate);
  case vote_equal:
    return __nvvm_vote_uni_sync(mask, predicate);
  default:
    return __nvvm_vote_ballot_sync(mask, predicate);
  }
}

unsigned __kiln_match_sync(unsigned operation, unsigned mask, unsigned long long value) {
  int allEqual = 0;
  switch (operation) {
  case match_any_32:
    return __nvvm_match_any_sync_i32(mask, value);
  case match_any_64:
    return __nvvm_match_any_sync_i64(mask, value);
  case match_all_32:
    return __nvvm_match_all_sync_i32p(mask, value, &allEqual);
  default:
    return __nvvm_match_all_sync_i64p(mask, value, &allEqual);
  }
}

unsigned __kiln_syncthreads_vote(unsigned vote, unsigned predicate) {
  switch (vote) {
  case block_count:
    return __nvvm_bar0_popc(predicate);
  case block_and:
    return __nvvm_bar0_and(predicate);
  default:
    return __nvvm_bar0_or(predicate);
  }
}

void __kiln_threadfence(unsigned scope) {
  if (scope == block_scope)
    __nvvm_membar_cta();
  else if (scope == device_scope)
    __nvvm_membar_gl();
  else
    __nvvm_membar_sys();
}

void __kiln_this_grid() {}

void __kiln_grid_sync() {
  __nvvm_barrier_sync(0);
  if ((__nvvm_read_ptx_sreg_tid_x() | __nvvm_read_ptx_sreg_tid_y() |
       __nvvm_read_ptx_sreg_tid_z()) == 0)
    meetOtherBlocks(gridBarrierWord());
  __nvvm_barrier_sync(0);
}
}
