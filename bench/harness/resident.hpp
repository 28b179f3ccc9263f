// Grids that are sized for the card and not for the data.
#pragma once

#include "harness/problem.hpp"

#include <cuda_runtime_api.h>

namespace bench {

/// For a grid-stride loop: enough blocks to fill the card several times, so that the last ones to
/// finish leave little of it idle.
inline kiln::launch_config fill_card(dims block) {
  constexpr index_t threads_a_multiprocessor = 4 * 2048;
  return cover(kiln::properties().multiprocessors * threads_a_multiprocessor, block);
}

/// As `launch_cuda`, but cooperative. The grid may be `kiln::resident`.
template <class... Parameters>
void launch_cuda_cooperative(void (*kernel)(Parameters...), kiln::launch_config config,
                             std::type_identity_t<Parameters>... arguments) {
  const auto* const address = reinterpret_cast<const void*>(kernel);
  if (config.grid == kiln::resident) {
    int blocks = 0;
    check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, address, config.block.x, 0));
    config.grid = blocks * kiln::properties().multiprocessors;
  }
  void* addresses[] = {&arguments...};
  check_cuda(cudaLaunchCooperativeKernel(address, config.grid.x, config.block.x, addresses, 0, {}));
}

} // namespace bench
