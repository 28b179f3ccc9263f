#include "src/cuda/clusters.hpp"

#include "src/support/fail.hpp"

namespace kiln::runtime::cuda {
namespace {

constexpr int first_capability = 90;

} // namespace

void require_clusters(const function& loaded, const core::kernel& description) {
  const device& gpu = loaded.where->gpu;
  if (gpu.properties.compute_capability < first_capability)
    refuse("cannot launch '", description.name, "': clusters need a GPU of sm_", first_capability,
           " or later, but ", gpu.name, " is sm_", gpu.properties.compute_capability);
}

status launch_in_clusters(const function& chosen, const launch_shape& shape, stream_ref on,
                          void** arguments, void** buffer) {
  const cluster_attribute attribute{.blocks = shape.cluster};
  const extended_launch launch{shape.grid, shape.block, shape.shared_bytes, on.native_handle(),
                               &attribute};
  return driver.cuLaunchKernelEx(&launch, chosen.handle, arguments, buffer);
}

index_t resident_clusters(const function& loaded, const launch_shape& shape) {
  const cluster_attribute attribute{.blocks = shape.cluster};
  const extended_launch launch{shape.cluster, shape.block, shape.shared_bytes, nullptr, &attribute};
  int clusters = 0;
  check(driver.cuOccupancyMaxActiveClusters(&clusters, loaded.handle, &launch),
        "find how many clusters can run at once");
  return clusters;
}

} // namespace kiln::runtime::cuda
