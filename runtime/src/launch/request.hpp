// A launch as libkiln sees it, whichever release's headers described it.
#pragma once

#include <kiln/detail/launch_descriptor.hpp>

#include <optional>

namespace kiln::runtime {

/// Has a member for each attribute that is known here.
struct launch_request {
  dims grid;
  dims block;
  std::size_t shared_bytes = 0;
  stream_ref stream = {};
  detail::grid_unit unit = detail::grid_unit::blocks;
  /// The caller would have copied any host memory among the arguments to a GPU.
  bool stages_host_memory = false;
  std::optional<dims> cluster = {};
};

/// Throws unless `given`, whose size is not this release's, can be read as if it were.
void check_foreign_size(const detail::launch_descriptor& given);

/// Throws at an attribute that is unknown or repeated, or has a bad value.
void read_attributes(const detail::launch_descriptor& given, launch_request& request);

/// Throws if `given` asks for anything that this libkiln cannot do.
inline launch_request request_of(const detail::launch_descriptor& given) {
  if (given.size != sizeof given) [[unlikely]]
    check_foreign_size(given);
  launch_request request{given.grid, given.block, given.shared_bytes, given.stream};
  if (given.attribute_count != 0)
    read_attributes(given, request);
  return request;
}

} // namespace kiln::runtime
