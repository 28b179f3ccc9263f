// The CPU back end's `thread_context`, as the IR sees it.
#pragma once

#include <kiln/detail/abi.hpp>

#include "llvm/ADT/StringRef.h"

namespace kiln {

/// Stands for the running thread's context until `kiln-pass-context` supplies it.
inline constexpr llvm::StringLiteral contextPlaceholder = "kiln.context";

inline constexpr llvm::StringLiteral contextSlotFunction = "kiln_cpu_context_slot";

/// On a kernel whose threads wait for each other.
inline constexpr llvm::StringLiteral needsFibersAttribute = "kiln-needs-fibers";

} // namespace kiln
