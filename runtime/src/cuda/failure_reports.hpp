// The host memory in which kernels on a GPU report their failures.
#pragma once

#include "src/cuda/context.hpp"

namespace kiln::runtime::cuda {

/// The argument to give a kernel that can fail, when this thread launches it on `on`. Allocates
/// only when the thread has more busy streams than before.
void* failure_report_for(const context& where, stream_ref on, bool is_captured, bool must_trap);

} // namespace kiln::runtime::cuda
