// Copies between strided arrays on a GPU.
#pragma once

#include "src/backend/strided_copy.hpp"
#include "src/cuda/context.hpp"

namespace kiln::runtime::cuda {

void queue_strided_copy(context_table& contexts, const strided_copy& copy, stream_ref on);

} // namespace kiln::runtime::cuda
