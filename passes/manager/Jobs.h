// Runs independent pieces of work on several threads, so that nobody can tell from the diagnostics.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/LLVMContext.h"

namespace kiln {

struct Options;

/// Calls `job(i, context)` for each `i` below `count`, and waits for them all.
///
/// Each job has an LLVM context of its own. What it reports there goes to `reportTo`, after all
/// that the jobs before it report. Its context has errors if `reportTo` had any at the start, but
/// does not learn of those of other jobs. If a job crashes, no more start, and the crash goes on
/// in the caller's thread once the others have ended.
void runJobs(size_t count, const Options& options, llvm::LLVMContext& reportTo,
             llvm::function_ref<void(size_t, llvm::LLVMContext&)> job);

} // namespace kiln
