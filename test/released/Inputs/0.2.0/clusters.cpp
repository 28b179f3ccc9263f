// Clusters whose size comes from the launch, and from the kernel's attribute.
#include "added.hpp"

#include <kiln/cluster.hpp>

namespace released {
namespace {

void pass_on(kiln::view<int> values) {
  const auto cluster = kiln::this_cluster();
  const auto own = kiln::dynamic_shared<int>();
  own(0) = values(kiln::grid());
  cluster.sync();
  values(kiln::grid()) = cluster.map(own, cluster.block_rank() ^ 1)(0);
  cluster.sync();
}

[[kiln::kernel]] void in_any(kiln::view<int> values) { pass_on(values); }
[[kiln::kernel, kiln::cluster_dims(2)]] void in_pairs(kiln::view<int> values) { pass_on(values); }

} // namespace

void check_clusters() {
  const kiln::launch_config config{.grid = 4, .block = 1, .shared_bytes = sizeof(int)};
  auto values = kiln::to_device({1, 2, 3, 4});
  kiln::launch(in_any, kiln::in_clusters(4, config), values);
  EXPECT(kiln::to_host(values) == std::vector{2, 1, 4, 3});
  kiln::launch(in_pairs, config, values);
  EXPECT(kiln::to_host(values) == std::vector{1, 2, 3, 4});
}

} // namespace released
