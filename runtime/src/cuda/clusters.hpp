// The driver's form of a launch in clusters.
#pragma once

#include "src/cuda/function.hpp"

namespace kiln::runtime::cuda {

/// Throws if the GPU has no clusters.
void require_clusters(const function& loaded, const core::kernel& description);

/// The arguments are those of `cuLaunchKernel`.
status launch_in_clusters(const function& chosen, const launch_shape& shape, stream_ref on,
                          void** arguments, void** buffer);

index_t resident_clusters(const function& loaded, const launch_shape& shape);

} // namespace kiln::runtime::cuda
