#include "src/cuda/tiles.hpp"

#include "core/variants/leaf_value.hpp"
#include "src/launch/settings.hpp"
#include "src/support/fail.hpp"

#include <bit>

namespace kiln::runtime::cuda {
namespace {

// The tensor memory accelerator's limits. Its coordinates are 32 bits wide, and a box may start
// just behind the array.
constexpr int first_capability = 90;
constexpr std::int64_t granule = 16;
constexpr std::int64_t max_extent = (std::int64_t{1} << 31) - 4096;
constexpr std::int64_t max_stride = (std::int64_t{1} << 40) - granule;

/// The driver numbers its unsigned types 0, 1, 2 and 4, since 3 is a signed one.
tensor_element element_of_size(std::uint32_t bytes) { return tensor_element{bytes / 2}; }

/// Fills `map`, or says why it cannot.
const char* encode(const core::tensor_source& source, const function& loaded, const char* block,
                   core::tile_arguments::tensor_map& map) {
  // A leaf that reads as negative may be a large unsigned one. Then the number fits no map.
  const auto value_of = [&](const core::launch_number& number) -> std::int64_t {
    auto product = static_cast<std::uint64_t>(number.factor);
    for (const std::uint32_t leaf : number.leaves) {
      const std::int64_t factor = core::value_of(*loaded.leaves[leaf], block);
      if (factor < 0)
        return -1;
      product *= static_cast<std::uint64_t>(factor);
    }
    return static_cast<std::int64_t>(product);
  };
  const std::int64_t data = core::value_of(*loaded.leaves[source.data], block);
  if (data % granule != 0)
    return "its data is not aligned to 16 bytes";

  // The driver counts from the innermost dimension, and takes no stride for that.
  const auto rank = static_cast<unsigned>(source.extents.size());
  std::uint64_t extents[core::max_tensor_rank] = {};
  std::uint64_t strides[core::max_tensor_rank] = {};
  for (unsigned d = 0; d < rank; ++d) {
    const std::int64_t extent = value_of(source.extents[rank - 1 - d]);
    const std::int64_t stride = value_of(source.byte_strides[rank - 1 - d]);
    if (extent < 1 || extent > max_extent)
      return "it is empty or too long";
    extents[d] = extent;
    strides[d] = extent == 1 ? granule : stride;
    if (extent == 1)
      continue;
    if (d == 0 && stride != source.element_bytes)
      return "its rows are not contiguous";
    if (d > 0 && (stride <= 0 || stride % granule != 0 || stride > max_stride))
      return "a stride is no positive multiple of 16 bytes";
  }
  const unsigned box[] = {source.box_row_bytes / source.element_bytes, source.box_rows, 1, 1, 1};
  const unsigned steps[] = {1, 1, 1, 1, 1};
  const status code = driver.cuTensorMapEncodeTiled(
      &map, element_of_size(source.element_bytes), rank, std::bit_cast<void*>(data), extents,
      strides + 1, box, steps, /*interleave=*/0,
      static_cast<tensor_swizzle>(std::countr_zero(source.box_row_bytes / 16)),
      tensor_promotion::bytes_128, /*fill_with_nan=*/0);
  return code == status::success ? nullptr : "the driver refuses its layout";
}

} // namespace

void add_tile_memory(const core::kernel& description, const launch_limits& limits,
                     launch_shape& shape) {
  const core::tile_needs& needs = *description.tiles;
  const std::size_t room = limits.max_shared_bytes - limits.static_shared - shape.shared_bytes;
  shape.tile_bytes = static_cast<std::uint32_t>(std::min<std::size_t>(needs.wanted_bytes, room));
  shape.shared_bytes += shape.tile_bytes;
}

core::tile_arguments tile_arguments_for(const function& loaded, const core::kernel& description,
                                        const launch_shape& shape, const void* block) {
  core::tile_arguments arguments{.shared_bytes = shape.tile_bytes};
  if (loaded.where->gpu.properties.compute_capability < first_capability ||
      !driver.cuTensorMapEncodeTiled || launch_settings::get().variants == variant_policy::off)
    return arguments;
  std::uint32_t position = 0;
  for (const core::tensor_source& source : description.tiles->sources) {
    const char* const obstacle =
        encode(source, loaded, static_cast<const char*>(block), arguments.maps[position]);
    arguments.valid_maps |= std::uint32_t{obstacle == nullptr} << position++;
    if (launch_settings::get().logs)
      log_launch(description, shape,
                 concat("'", core::subject_of(*loaded.leaves[source.data]), "' has ",
                        obstacle ? concat("no tensor map: ", obstacle) : "a tensor map"));
  }
  return arguments;
}

} // namespace kiln::runtime::cuda
