#include "src/ufunc/nest.hpp"

#include "src/device/active_backend.hpp"

#include <bit>
#include <cstdlib>

namespace kiln::runtime {

nest nest::broadcast(std::span<const operand> operands, std::span<const index_t> shape,
                     std::span<const std::size_t> cores) {
  nest whole;
  for (std::size_t d = shape.size(); d-- > 0;)
    whole.axes.push_back({shape[d]});
  for (std::size_t k = 0; k < operands.size(); ++k)
    whole.add(operands[k], cores.empty() ? 0 : cores[k]);
  return whole;
}

void nest::add(const operand& array, std::size_t core) {
  const std::size_t rank = axes.size();
  for (std::size_t d = 0; array.data && d < rank; ++d)
    axes[rank - 1 - d].strides[operand_count] = array.broadcast_stride(d, rank, core);
  data[operand_count++] = array.data;
}

extents nest::natural_order(std::size_t first_voter) const {
  // No answer if no operand moves along both.
  const auto is_faster = [&](const nest_axis& axis, const nest_axis& other) {
    std::optional<bool> agreed;
    for (std::size_t k = first_voter; k < operand_count; ++k)
      if (axis.strides[k] != 0 && other.strides[k] != 0)
        agreed = agreed.value_or(true) && std::abs(axis.strides[k]) < std::abs(other.strides[k]);
    return agreed;
  };
  extents order;
  for (std::size_t d = 0; d < axes.size(); ++d) {
    std::size_t place = d;
    for (std::size_t before = d; before-- > 0;) {
      const std::optional<bool> passes = is_faster(axes[d], axes[order[before]]);
      if (passes == false)
        break;
      place = passes ? before : place;
    }
    order.insert(place, static_cast<index_t>(d));
  }
  return order;
}

void nest::merge() {
  for (std::size_t d = axes.size(); d-- > 0;)
    if (axes[d].extent == 1)
      axes.erase(d);
  for (std::size_t d = axes.size(); d-- > 1;) {
    nest_axis& inner = axes[d - 1];
    if (std::ranges::equal(inner.strides, axes[d].strides, [&](index_t step, index_t outer_step) {
          return step * inner.extent == outer_step;
        })) {
      inner.extent *= axes[d].extent;
      axes.erase(d);
    }
  }
}

void nest::simplify(std::size_t first_voter) {
  for (nest_axis& axis : axes) {
    if (std::ranges::max(axis.strides) > 0)
      continue;
    for (std::size_t k = 0; k < operand_count; ++k) {
      data[k] += (axis.extent - 1) * axis.strides[k];
      axis.strides[k] = -axis.strides[k];
    }
  }
  const auto unsorted = axes;
  std::ranges::transform(natural_order(first_voter), axes.begin(),
                         [&](index_t position) { return unsorted[position]; });
  merge();
}

index_t nest::count() const {
  index_t items = 1;
  for (const nest_axis& axis : axes)
    items *= axis.extent;
  return items;
}

bool nest::is_aligned(std::size_t operand, index_t bytes, std::size_t first_axis) const {
  auto bits = reinterpret_cast<index_t>(data[operand]);
  for (std::size_t d = first_axis; d < axes.size(); ++d)
    bits |= axes[d].strides[operand];
  return bits % bytes == 0;
}

void nest::coarsen(std::size_t axis, index_t elements) {
  axes[axis].extent = divide_up(axes[axis].extent, elements);
  for (index_t& stride : axes[axis].strides)
    stride *= elements;
}

std::array<nest, 2> nest::halves(bool of_shortest) const {
  const auto [shortest, longest] = std::ranges::minmax_element(axes, {}, &nest_axis::extent);
  const nest_axis& cut = of_shortest ? *shortest : *longest;
  const auto position = static_cast<std::size_t>(&cut - axes.begin());
  // A power of two keeps the second part as aligned as the first.
  const auto first =
      static_cast<index_t>(std::bit_floor(static_cast<std::uint64_t>(cut.extent - 1)));
  std::array parts = {*this, *this};
  parts[0].axes[position].extent = first;
  parts[1].axes[position].extent -= first;
  for (std::size_t k = 0; k < operand_count; ++k)
    parts[1].data[k] += first * cut.strides[k];
  for (nest& part : parts)
    part.merge();
  return parts;
}

void nest::write_space(detail::plan_space& space) const {
  space.count = static_cast<std::uint32_t>(count());
  space.rank = static_cast<std::uint32_t>(axes.size());
  for (std::size_t d = 0; d < axes.size(); ++d) {
    const auto extent = static_cast<std::uint64_t>(axes[d].extent);
    const auto shift = static_cast<std::uint32_t>(std::bit_width(extent - 1));
    const std::uint64_t excess = (std::uint64_t{1} << shift) - extent;
    space.axes[d] = {static_cast<std::uint32_t>(extent),
                     static_cast<std::uint32_t>((excess << 32) / extent + 1), shift};
  }
}

bool plans_for_gpu() {
  static const bool is_forced = std::getenv("KILN_PLAN_FOR_GPU") != nullptr;
  return is_forced || active_backend().kind() != backend_kind::cpu;
}

void launch_planned(kernel& target, index_t threads, std::initializer_list<const void*> arguments,
                    stream_ref on, index_t block_threads) {
  alignas(parameter_block_alignment) std::byte block[core::max_parameter_block_bytes];
  target.plan.pack(arguments.begin(), block);
  active_backend().launch(
      target, {.grid = divide_up(threads, block_threads), .block = block_threads, .stream = on},
      block);
}

} // namespace kiln::runtime
