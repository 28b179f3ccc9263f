#include "src/cuda/function.hpp"

#include "src/cuda/clusters.hpp"

namespace kiln::runtime::cuda {

// Allows all there is, so that racing launches cannot lower the limit for each other.
[[gnu::cold]] void allow_large_shared_memory(function& loaded) {
  const std::size_t most = loaded.limits.max_shared_bytes - loaded.limits.static_shared;
  check(driver.cuFuncSetAttribute(loaded.handle, function_attribute::max_dynamic_shared_bytes,
                                  static_cast<int>(most)),
        "allow a kernel more than 48 KiB of shared memory");
  loaded.allowed_shared_bytes = most;
}

[[gnu::cold]] void set_carveout(function& loaded, int percent) {
  for (const loaded_variant& each : loaded.variants)
    set_carveout(*each.code, percent < 0 && each.description->prefers_cache ? 0 : percent);
  check(driver.cuFuncSetAttribute(loaded.handle, function_attribute::shared_carveout, percent),
        "set a kernel's shared-memory carve-out");
  loaded.carveout = percent;
}

index_t resident_limit(const function& loaded, const launch_shape& shape) {
  if (shape.has_clusters())
    return resident_clusters(loaded, shape) * shape.cluster_blocks();
  int blocks = 0;
  check(driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(
            &blocks, loaded.handle, static_cast<int>(shape.block_threads()), shape.shared_bytes),
        "find how many blocks can run at once");
  return index_t{blocks} * loaded.where->gpu.properties.multiprocessors;
}

} // namespace kiln::runtime::cuda
