// How a GPU's thread fails: it writes the report, unless another has, and ends. Barriers and warp
// operations do not wait for a thread that has ended, and unlike a trap that spares the context.
#include <kiln/detail/failure.hpp>

using kiln::detail::failure_report;

namespace {

bool claim(failure_report& report) {
  // A load first, because a whole grid may fail and an atomic on host memory is slow.
  if (*static_cast<volatile uint32_t*>(&report.state) != failure_report::vacant)
    return false;
  // Clang's atomics have the system's scope, which most GPUs lack for the host's memory. Only this
  // GPU's threads compete.
  uint32_t old = 0; // NOLINT(misc-const-correctness)
  asm volatile("atom.acquire.gpu.cas.b32 %0, [%1], %2, %3;"
               : "=r"(old)
               : "l"(&report.state), "n"(failure_report::vacant), "n"(failure_report::claimed)
               : "memory");
  return old == failure_report::vacant;
}

} // namespace

extern "C" [[noreturn, gnu::noinline, gnu::cold]] void
kiln_report_failure(failure_report* report, const char* kernel, const char* site,
                    const char* format, const char* text, int64_t first, int64_t second) {
  if (!report)
    __builtin_trap();
  volatile uint32_t& state = report->state;
  if (claim(*report)) {
    report->thread[0] = __nvvm_read_ptx_sreg_tid_x();
    report->thread[1] = __nvvm_read_ptx_sreg_tid_y();
    report->thread[2] = __nvvm_read_ptx_sreg_tid_z();
    report->block[0] = __nvvm_read_ptx_sreg_ctaid_x();
    report->block[1] = __nvvm_read_ptx_sreg_ctaid_y();
    report->block[2] = __nvvm_read_ptx_sreg_ctaid_z();
    failure_report::copy(kernel, report->kernel, sizeof report->kernel);
    report->describe(site, format, text, first, second);
    __nvvm_membar_sys();
    state = failure_report::complete;
    __nvvm_membar_sys();
  }
  if (report->must_trap) {
    while (state == failure_report::claimed) {
    }
    __builtin_trap();
  }
  asm volatile("exit;" ::: "memory");
  __builtin_unreachable();
}
