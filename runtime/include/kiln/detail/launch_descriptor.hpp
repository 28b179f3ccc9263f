// The form in which a launch crosses into libkiln. Unlike `launch_config`, it can grow: what only
// some launches have becomes an attribute, and what all have becomes a member at the end.
#pragma once

#include <kiln/launch_config.hpp>

KILN_DETAIL_BEGIN_FIXED_LAYOUT
namespace kiln::detail {

/// A number keeps its meaning for good. libkiln refuses a launch with one that it does not know.
enum class launch_attribute_id : std::uint64_t { // NOLINT(performance-enum-size)
  /// `values[0]` is the `grid_unit`. Without this attribute, the grid counts blocks.
  unit_of_grid = 1,
  /// The blocks of a cluster along each axis, as signed numbers.
  cluster_dims = 2,
};

/// Has room for a size along three axes. Anything larger is passed by its address.
struct launch_attribute {
  launch_attribute_id id;
  std::uint64_t values[3]; ///< those that `id` does not use are zero
};

/// A later member must mean "as before" when it is zero, and leave no padding: libkiln accepts a
/// descriptor that is longer than its own only if all the rest is zero.
struct launch_descriptor {
  std::uint32_t size; ///< the caller's `sizeof(launch_descriptor)`
  std::uint32_t attribute_count;
  const launch_attribute* attributes; ///< each `id` at most once
  dims grid;
  dims block;
  std::size_t shared_bytes;
  stream_ref stream;
};

/// The descriptor of a `launch_config`, with the attributes that it points to.
class described_launch : public launch_descriptor {
public:
  /// Inlined, or the linker might keep the copy of an object whose descriptor has another size.
  [[gnu::always_inline]] explicit described_launch(const launch_config& config) noexcept
      : launch_descriptor{sizeof(launch_descriptor),
                          0,
                          room_,
                          config.grid,
                          config.block,
                          config.shared_bytes.value,
                          config.stream} {
    if (config.unit != grid_unit::blocks)
      room_[attribute_count++] = {launch_attribute_id::unit_of_grid,
                                  {static_cast<std::uint64_t>(config.unit)}};
  }
  /// A template, so that a list in braces is always a `launch_config`.
  template <class Config>
    requires std::is_same_v<Config, clustered_config>
  [[gnu::always_inline]] explicit described_launch(const Config& clustered) noexcept
      : described_launch(clustered.config) {
    const auto [x, y, z] = clustered.cluster;
    room_[attribute_count++] = {launch_attribute_id::cluster_dims,
                                {static_cast<std::uint64_t>(x), static_cast<std::uint64_t>(y),
                                 static_cast<std::uint64_t>(z)}};
  }
  described_launch(const described_launch&) = delete;
  described_launch& operator=(const described_launch&) = delete;

private:
  launch_attribute room_[2];
};

} // namespace kiln::detail
KILN_DETAIL_END_FIXED_LAYOUT
