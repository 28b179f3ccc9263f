// Loading kernels into a context, and launching them.
#pragma once

#include <kiln/launch_config.hpp>

#include "src/cuda/context.hpp"
#include "src/registry.hpp"

namespace kiln::runtime::cuda {

/// `where` is current, and is the context of the stream in `config`.
void launch(const context& where, kernel& target, const launch_config& config, void* block);

index_t max_resident_blocks(const context& where, kernel& target, const launch_config& config);

void unload(context_table& contexts, module& code) noexcept;

} // namespace kiln::runtime::cuda
