// What a launch on a GPU does for a kernel that uses tiles.
#pragma once

#include "src/cuda/function.hpp"

namespace kiln::runtime::cuda {

/// Adds as much of the shared memory that the tiles want as the GPU has. Throws if that is too
/// little for pipelines of one stage.
void add_tile_memory(const core::kernel& description, const launch_limits& limits,
                     launch_shape& shape);

/// With a tensor map for each source whose layout, in the arguments in `block`, allows one.
core::tile_arguments tile_arguments_for(const function& loaded, const core::kernel& description,
                                        const launch_shape& shape, const void* block);

} // namespace kiln::runtime::cuda
