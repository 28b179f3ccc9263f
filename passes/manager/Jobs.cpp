// A diagnostic points into its job's IR, so it cannot be kept for later. Instead the job waits
// until all jobs before it have ended. Those have started already, since jobs start in order.
#include "passes/manager/Jobs.h"

#include "passes/ir/Diagnostic.h"
#include "passes/ir/Options.h"

#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/Pass.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Support/thread.h"

#include <atomic>
#include <deque>

using namespace llvm;

namespace kiln {
namespace {

/// What Clang wants for its own thread. LLVM's passes recurse deeply.
constexpr unsigned stackBytes = 8 << 20;

class ReportInTurn final : public DiagnosticHandler {
public:
  ReportInTurn(LLVMContext& to, ArrayRef<std::atomic_flag> earlierHaveEnded)
      : to(to), earlierHaveEnded(earlierHaveEnded) {}

  bool handleDiagnostics(const DiagnosticInfo& info) override {
    // Most remarks are shown nowhere, and are not worth waiting for.
    if (const auto* remark = dyn_cast<DiagnosticInfoOptimizationBase>(&info);
        remark && !remark->isEnabled() && !to.getLLVMRemarkStreamer())
      return true;
    for (const std::atomic_flag& hasEnded : earlierHaveEnded)
      hasEnded.wait(false);
    to.diagnose(info);
    return true;
  }
  bool isAnalysisRemarkEnabled(StringRef pass) const override {
    return handler().isAnalysisRemarkEnabled(pass);
  }
  bool isMissedOptRemarkEnabled(StringRef pass) const override {
    return handler().isMissedOptRemarkEnabled(pass);
  }
  bool isPassedOptRemarkEnabled(StringRef pass) const override {
    return handler().isPassedOptRemarkEnabled(pass);
  }
  bool isAnyRemarkEnabled() const override {
    return to.getLLVMRemarkStreamer() || handler().isAnyRemarkEnabled();
  }

private:
  const DiagnosticHandler& handler() const { return *to.getDiagHandlerPtr(); }

  LLVMContext& to;
  ArrayRef<std::atomic_flag> earlierHaveEnded;
};

/// Whether one of LLVM's options prints, counts or times passes. All of those do so in one place
/// for the whole process, and take no lock.
bool arePassesWatched() {
  constexpr StringLiteral beginnings[] = {"debug", "opt-bisect", "opt-disable", "print", "view"};
  return TimePassesIsEnabled || any_of(cl::getRegisteredOptions(), [&](const auto& option) {
           return option.second->getNumOccurrences() > 0 && any_of(beginnings, [&](StringRef each) {
                    return option.first.starts_with(each);
                  });
         });
}

size_t threadsFor(size_t jobs, const Options& options) {
  if (jobs <= 1 || arePassesWatched())
    return 1;
  return std::min<size_t>(jobs, hardware_concurrency(options.jobs).compute_thread_count());
}

/// A crash or a fatal error of LLVM's ends the process, or leaves the stack of Clang's thread.
/// Either would take memory away under the other jobs, so this puts it off until they have ended.
class DeferredCrash {
public:
  DeferredCrash() { CrashRecoveryContext::Enable(); }

  bool hasHappened() const { return exitCode != 0; }

  void watch(function_ref<void()> work) {
    CrashRecoveryContext recovery;
    recovery.DumpStackAndCleanupOnFailure = true;
    if (!recovery.RunSafely(work))
      exitCode = std::max(recovery.RetCode, 1);
  }

  /// Does not return if there was a crash.
  void resume() const {
    if (!isWatchedByCaller) {
      CrashRecoveryContext::Disable();
      CrashRecoveryContext::throwIfCrash(exitCode);
    }
    if (hasHappened())
      sys::Process::Exit(exitCode);
  }

private:
  /// As it is when Clang's driver compiles in its own process.
  bool isWatchedByCaller = CrashRecoveryContext::GetCurrent() != nullptr;
  std::atomic<int> exitCode = 0;
};

} // namespace

void runJobs(size_t count, const Options& options, LLVMContext& reportTo,
             function_ref<void(size_t, LLVMContext&)> job) {
  const bool hadErrors = hasErrors(reportTo);
  std::vector<std::atomic_flag> haveEnded(count);
  std::atomic<size_t> next = 0;
  DeferredCrash crash;
  const auto run = [&](size_t i) {
    LLVMContext context;
    context.setDiscardValueNames(reportTo.shouldDiscardValueNames());
    auto handler = std::make_unique<ReportInTurn>(reportTo, ArrayRef(haveEnded).take_front(i));
    handler->HasErrors = hadErrors;
    context.setDiagnosticHandler(std::move(handler));
    job(i, context);
  };
  const auto work = [&] {
    for (size_t i = next++; i < count; i = next++) {
      if (!crash.hasHappened())
        crash.watch([&] { run(i); });
      haveEnded[i].test_and_set();
      haveEnded[i].notify_all();
    }
  };
  const auto help = [&, traces = timeTraceProfilerEnabled()] {
    if (traces)
      timeTraceProfilerInitialize(options.traceGranularity, "kiln");
    work();
    if (traces)
      timeTraceProfilerFinishThread();
  };

  std::deque<llvm::thread> helpers;
  for (const size_t threads = threadsFor(count, options); helpers.size() + 1 < threads;)
    helpers.emplace_back(std::optional(stackBytes), help);
  work();
  for (llvm::thread& helper : helpers)
    helper.join();
  crash.resume();
}

} // namespace kiln
