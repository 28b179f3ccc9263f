#include "src/ufunc/map.hpp"

#include "src/device/active_backend.hpp"
#include "src/ufunc/nest.hpp"

#include <cstring>

namespace kiln::runtime {
namespace {

using core::loop_role;
using detail::plan_tile;

/// A `masked_plan` is laid out as if its mask were one more operand.
template <class Operand>
using largest_plan = detail::map_plan<Operand, detail::max_ufunc_operands + 1>;
static_assert(offsetof(detail::masked_plan<detail::max_ufunc_operands>, mask) ==
              sizeof(largest_plan<detail::plan_operand>) - sizeof(detail::plan_operand));

constexpr index_t max_items = detail::max_plan_threads;
constexpr index_t shortest_tiled_axis = plan_tile / 4;

template <class Operand>
void write_operands(const loop_run& run, largest_plan<Operand>& plan) {
  for (std::size_t k = 0; k < run.operands.size(); ++k) {
    const operand& given = run.operands[k];
    Operand& planned = plan.operands[k] = {};
    planned.cast = cast_for(given.element, run.types[k], k >= run.inputs);
    if (given.scalar)
      std::memcpy(planned.value, given.scalar, given.element.size());
  }
}

class elementwise_launcher {
public:
  explicit elementwise_launcher(const loop_run& run) : run_(run) {
    write_operands(run, plan_);
    for (std::size_t k = 0; k < run.types.size(); ++k) {
      pack_size_ = std::min<index_t>(pack_size_, detail::wide_pack_size(run.types[k].size()));
      has_casts_ |= plan_.operands[k].cast.stored != detail::number_code::none;
    }
    plan_.operands[run.operands.size()] = {};
    plan_.operands[run.operands.size() - 1].value[0] = run.mask != nullptr;
  }

  void launch(nest part) {
    if (part.axes.empty())
      part.axes.push_back({});
    plan_.width = static_cast<std::uint32_t>(part.axes[0].extent);
    if (run_.mask)
      return start(loop_role::map, part);
    if (is_wide(part)) {
      part.coarsen(0, pack_size_);
      return start(loop_role::map_wide, part);
    }
    if (const std::size_t across = transposed_axis(part))
      return launch_tiles(part, across);
    start(loop_role::map, part);
  }

private:
  bool is_wide(const nest& part) const {
    if (has_casts_ || part.axes[0].extent < pack_size_)
      return false;
    for (std::size_t k = 0; k < part.operand_count; ++k) {
      const auto size = static_cast<index_t>(run_.types[k].size());
      const index_t stride = part.axes[0].strides[k];
      const bool is_one_access = detail::wide_bytes % (size * pack_size_) == 0;
      if (stride != 0 &&
          (stride != size || (is_one_access && !part.is_aligned(k, size * pack_size_, 1))))
        return false;
      if (stride == 0 && k >= run_.inputs && is_one_access) // a single element
        return false;
    }
    return true;
  }

  /// The axis along which an input's elements are closest, if that is not the first; else 0.
  std::size_t transposed_axis(const nest& part) const {
    if (has_casts_ || !run_.chosen.kernel_for(loop_role::map_tiled) || !plans_for_gpu() ||
        part.axes[0].extent < shortest_tiled_axis)
      return 0;
    for (std::size_t k = 0; k < run_.inputs; ++k) {
      std::size_t closest = 0;
      for (std::size_t d = 1; d < part.axes.size(); ++d)
        if (part.axes[d].extent >= shortest_tiled_axis &&
            is_closer(part.axes[d], part.axes[closest], k))
          closest = d;
      if (closest != 0)
        return closest;
    }
    return 0;
  }

  static bool is_closer(const nest_axis& axis, const nest_axis& other, std::size_t k) {
    return axis.strides[k] != 0 && std::abs(axis.strides[k]) < std::abs(other.strides[k]);
  }

  void launch_tiles(nest& part, std::size_t across) {
    std::rotate(&part.axes[1], &part.axes[across], &part.axes[across] + 1);
    plan_.height = static_cast<std::uint32_t>(part.axes[1].extent);
    for (std::size_t k = 0; k < run_.inputs; ++k)
      plan_.operands[k].transposed = is_closer(part.axes[1], part.axes[0], k);
    part.coarsen(0, plan_tile);
    part.coarsen(1, plan_tile);
    start(loop_role::map_tiled, part);
  }

  void start(loop_role role, const nest& items) {
    items.write(plan_.space, plan_.operands);
    const index_t block = role == loop_role::map_tiled ? detail::tile_block : detail::plan_block;
    launch_planned(*run_.chosen.kernel_for(role),
                   items.count() * (role == loop_role::map_tiled ? block : 1), {&plan_},
                   run_.stream, block);
  }

  const loop_run& run_;
  largest_plan<detail::plan_operand> plan_;
  index_t pack_size_ = detail::wide_bytes;
  bool has_casts_ = false;
};

template <class Plan>
void launch_items(kernel& target, const nest& whole, Plan& plan, stream_ref on) {
  whole.split(max_items, detail::plan_rank, [&](const nest& part) {
    part.write(plan.space, plan.operands);
    launch_planned(target, part.count(), {&plan}, on);
  });
}

} // namespace

bool takes_mask(const loop& chosen) {
  const kernel* const general = chosen.kernel_for(loop_role::map);
  return general && general->description.parameters.at(0).size ==
                        sizeof(detail::masked_plan<1>) +
                            (chosen.parameters.size() - 1) * sizeof(detail::plan_operand);
}

void run_elementwise(const loop_run& run) {
  elementwise_launcher launcher(run);
  nest whole = nest::broadcast(run.operands, run.shape);
  if (run.mask)
    whole.add(*run.mask);
  whole.simplify(run.inputs);
  whole.split(max_items, detail::plan_rank, [&](const nest& part) { launcher.launch(part); });
}

void run_on_cores(const loop_run& run, std::span<const std::size_t> cores) {
  largest_plan<detail::core_operand> plan;
  write_operands(run, plan);
  for (std::size_t k = 0; k < run.operands.size(); ++k) {
    const operand& given = run.operands[k];
    std::copy(given.shape.end() - cores[k], given.shape.end(), plan.operands[k].core_shape);
    std::copy(given.strides.end() - cores[k], given.strides.end(), plan.operands[k].core_strides);
  }
  nest whole = nest::broadcast(run.operands, run.shape, cores);
  whole.simplify(run.inputs);
  launch_items(*run.chosen.kernel_for(loop_role::map_cores), whole, plan, run.stream);
}

void copy_elements(kernel& copier, const operand& from, const operand& to, stream_ref on) {
  if (from.is_empty())
    return;
  nest whole = nest::broadcast(std::array{from, to}, from.shape);
  whole.simplify(1);
  const auto size = static_cast<index_t>(from.element.size());
  detail::map_plan<detail::plan_operand, 2> plan = {};
  constexpr index_t word = sizeof(std::uint32_t);
  const bool has_words =
      size % word == 0 && whole.is_aligned(0, word, 0) && whole.is_aligned(1, word, 0);
  (has_words ? plan.height : plan.width) =
      static_cast<std::uint32_t>(has_words ? size / word : size);
  if (!from.element.matches(to.element)) {
    plan.operands[0].cast = cast_for(from.element, to.element, /*is_output=*/false);
    plan.operands[1].cast.stored = detail::number_code{core::number_code_of(to.element)};
  } else if (whole.axes.size() == 1 && whole.axes[0].strides[0] == size &&
             whole.axes[0].strides[1] == size) {
    return active_backend().copy(whole.data[0], whole.data[1], whole.count() * size, &on);
  }
  launch_items(copier, whole, plan, on);
}

} // namespace kiln::runtime
