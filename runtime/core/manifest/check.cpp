// Checks that a manifest agrees with itself, so that its users need no bounds checks.
#include "core/manifest/manifest.hpp"
#include "core/manifest/reach_operation.hpp"
#include "core/support/arithmetic.hpp"
#include "core/types/type.hpp"

#include <algorithm>
#include <bit>
#include <set>
#include <span>

namespace kiln::core {
namespace {

/// What is wrong, or null.
using fault = const char*;

bool is_alignment(std::uint64_t value) {
  return std::has_single_bit(value) && value <= max_object_bytes;
}

/// Zero if there is no such object.
std::uint64_t size_of_object(std::uint32_t number, const parameter& whole) {
  return number == 0                        ? whole.size
         : number <= whole.referents.size() ? whole.referents[number - 1].size
                                            : 0;
}

bool has_sound_referents(const parameter& whole) {
  std::uint32_t number = 0;
  return std::ranges::all_of(whole.referents, [&](const referent& each) {
    return each.holder < ++number &&
           saturating_add(each.pointer_offset, sizeof(void*)) <= size_of_object(each.holder, whole);
  });
}

fault check_leaf(const leaf& part, const parameter& whole) {
  // In the order of `primitive`.
  constexpr std::uint64_t sizes[] = {1, 2, 4, 8, 4, 8, 8};
  if (part.type == primitive::bytes ? part.size == 0
                                    : part.size != sizes[static_cast<std::size_t>(part.type)])
    return "has a size that does not suit its type";
  if (part.role != leaf_role::value && part.size != 8)
    return "has a size that does not suit its role";
  if (!is_alignment(part.alignment) ||
      (part.type != primitive::bytes && part.alignment != part.size))
    return "has a bad alignment";
  if (part.referent > whole.referents.size() ||
      (part.is_stored() &&
       saturating_add(part.object_offset, part.size) > size_of_object(part.referent, whole)))
    return "lies outside its object";
  if (part.payload_leaves > 0 && (part.role != leaf_role::value || part.size != 1))
    return "is no optional's flag, but has a payload";
  return nullptr;
}

/// How many of `rest` make the array, or the single leaf, that it starts with; 0 if neither.
std::size_t unit_length(std::span<const leaf> rest) {
  using enum leaf_role;
  const auto has = [&](std::size_t i, leaf_role role) {
    return i < rest.size() && rest[i].role == role;
  };
  if (!has(0, null) || !has(1, null) || !has(2, item_count))
    return has(0, value) || has(0, null) ? 1 : 0;
  if (!has(3, item_size) || !has(4, data))
    return 0;
  std::size_t rank = 0;
  while (has(5 + rank, extent))
    ++rank;
  for (std::size_t i = 0; i < 2 * rank; ++i)
    if (!has(5 + i, i < rank ? extent : stride) ||
        rest[5 + i].object_offset != rest[4].object_offset + 8 * (i + 1))
      return 0;
  return rank <= max_rank ? 5 + 2 * rank : 0;
}

/// Arrays are whole, and each optional's payload is made of whole arrays, optionals and leaves.
fault check_nesting(std::span<const leaf> leaves) {
  struct unit {
    std::size_t start;
    unsigned depth;
  };
  std::vector<unit> units;
  for (std::size_t i = 0; i < leaves.size();) {
    const std::size_t length = unit_length(leaves.subspan(i));
    if (length == 0)
      return "has an array with missing or misplaced parts";
    unit next{i, 1};
    while (i - next.start < leaves[i].payload_leaves && !units.empty()) {
      next = {units.back().start, std::max(next.depth, units.back().depth + 1)};
      units.pop_back();
    }
    if (i - next.start != leaves[i].payload_leaves || next.depth > max_type_depth)
      return "has an optional with a bad payload";
    units.push_back(next);
    i += length;
  }
  return nullptr;
}

using leaf_list = std::span<const leaf* const>;

bool is_sound(const term& part, leaf_list leaves) {
  using enum primitive;
  if (part.of != quantity::leaf)
    return part.index < 3;
  if (part.index >= leaves.size())
    return false;
  const primitive type = leaves[part.index]->type;
  return type != f32 && type != f64 && type != bytes;
}

/// A view's data, or a pointer.
bool is_array(std::uint64_t position, leaf_list leaves) {
  return position < leaves.size() &&
         (leaves[position]->role == leaf_role::data ||
          (leaves[position]->role == leaf_role::value && leaves[position]->type == primitive::ptr));
}

bool is_sound(const fact& stated, leaf_list leaves) {
  if (stated.terms.size() > max_terms ||
      !std::ranges::all_of(stated.terms, [&](const term& part) { return is_sound(part, leaves); }))
    return false;
  switch (stated.kind) {
  case predicate::within:
    return stated.operand >= 0;
  case predicate::multiple:
    return stated.operand > 0;
  case predicate::read:
  case predicate::written: {
    const std::optional<std::uint32_t> position = stated.sole(quantity::leaf);
    return position && is_array(*position, leaves) && stated.operand == 0;
  }
  case predicate::equal:
  case predicate::unknown:
    break;
  }
  return true;
}

bool has_sound_shape(const variant& subject) {
  const auto is_count = [](std::uint32_t strands) {
    return std::has_single_bit(strands) && strands <= 32;
  };
  const bool needs_layout = subject.merged_rows > 1 || subject.interleaves;
  return is_count(subject.merged_threads) && is_count(subject.merged_rows) &&
         is_count(subject.packed_blocks) &&
         (subject.packed_blocks == 1 || (subject.keeps_blocks && !needs_layout)) &&
         (subject.any_block ? !subject.keeps_blocks
                            : !subject.swaps_axes && (subject.keeps_blocks || !needs_layout));
}

bool is_sound(const variant& subject, const kernel& owner) {
  const std::vector<const leaf*> leaves = leaves_of(owner);
  std::set<std::uint32_t> views;
  for (const fact& stated : subject.facts) {
    if (!is_sound(stated, leaves))
      return false;
    if (stated.is_about_overlap())
      views.insert(stated.terms[0].index);
  }
  return views.size() <= max_compared_views && has_sound_shape(subject);
}

bool is_sound(const reach_step& step, std::size_t position, leaf_list leaves) {
  const std::size_t earlier = operands_of(step.operation) == 0 ? max_reach_steps : position;
  if (step.bits == 0 || step.bits > 64 || std::max({step.a, step.b, step.c}) >= earlier)
    return false;
  const auto value = static_cast<std::uint64_t>(step.value);
  switch (step.operation) {
  case reach_operation::leaf:
    return value < leaves.size() &&
           is_sound(term{quantity::leaf, static_cast<std::uint32_t>(value)}, leaves);
  case reach_operation::grid:
  case reach_operation::block:
    return value < 3;
  case reach_operation::zero_extend:
    return value > 0 && value < 64;
  case reach_operation::multiple:
    return value < 63;
  default:
    return true;
  }
}

bool is_sound(const reach_table& reach, leaf_list leaves) {
  for (std::size_t position = 0; position < reach.steps.size(); ++position)
    if (!is_sound(reach.steps[position], position, leaves))
      return false;
  return reach.steps.size() <= max_reach_steps &&
         std::ranges::all_of(reach.accesses, [&](const reach_access& access) {
           return is_array(access.leaf, leaves) && access.step < reach.steps.size();
         });
}

bool is_sound(const formula_step& step, leaf_list leaves) {
  if (step.bits == 0 || step.bits > 64)
    return false;
  switch (step.kind) {
  case formula_operation::leaf:
    return step.operand < leaves.size() && leaves[step.operand]->size <= sizeof(std::uint64_t);
  case formula_operation::grid:
  case formula_operation::block:
    return step.operand < 3;
  case formula_operation::extend_sign:
    return step.operand > 0 && step.operand <= 64;
  default:
    return true;
  }
}

bool is_sound(const divisor& subject, leaf_list leaves) {
  std::size_t depth = 0;
  for (const formula_step& step : subject.value) {
    if (!is_sound(step, leaves) || depth < inputs_of(step.kind))
      return false;
    depth = depth + 1 - inputs_of(step.kind);
  }
  return depth == 1 && subject.value.size() <= max_formula_steps &&
         (subject.dividend_bits == 32 || subject.dividend_bits == 64);
}

bool has_sound_divisors(const variant& subject, const kernel& owner) {
  return !is_known(subject) || std::ranges::all_of(subject.divisors, [&](const divisor& each) {
    return is_sound(each, leaves_of(owner));
  });
}

bool is_sound(const tensor_source& source, leaf_list leaves) {
  const auto is_known = [&](const launch_number& number) {
    return std::ranges::all_of(number.leaves, [&](std::uint32_t index) {
      return is_sound(term{quantity::leaf, index}, leaves);
    });
  };
  const std::size_t rank = source.extents.size();
  return is_array(source.data, leaves) && rank >= 2 && rank <= max_tensor_rank &&
         source.byte_strides.size() == rank && std::ranges::all_of(source.extents, is_known) &&
         std::ranges::all_of(source.byte_strides, is_known) &&
         std::has_single_bit(source.element_bytes) && source.element_bytes <= 8 &&
         (source.box_row_bytes == 32 || source.box_row_bytes == 64 || source.box_row_bytes == 128);
}

bool is_sound(const tile_needs& needs, leaf_list leaves) {
  return needs.least_bytes <= needs.wanted_bytes && needs.sources.size() <= max_tensor_maps &&
         std::ranges::all_of(needs.sources,
                             [&](const tensor_source& each) { return is_sound(each, leaves); });
}

bool is_sound(const hidden_argument_list& hidden, std::ptrdiff_t divisors, const kernel& owner) {
  return has_room_for(owner, hidden) &&
         std::ranges::count(hidden, hidden_argument::multiplier) <= divisors &&
         (owner.tiles || std::ranges::count(hidden, hidden_argument::tiles) == 0) &&
         (owner.can_fail || std::ranges::count(hidden, hidden_argument::failure_report) == 0);
}

} // namespace

std::optional<failure> check_parameters(const kernel& target) {
  std::uint64_t end = 0;
  for (const parameter& whole : target.parameters) {
    if (!is_alignment(whole.alignment) || whole.size > max_object_bytes)
      return failure{"parameter '" + whole.name + "' has a bad size or alignment"};
    if (!has_sound_referents(whole) || !std::ranges::is_sorted(whole.leaves, {}, &leaf::referent))
      return failure{"parameter '" + whole.name + "' has a bad reference"};
    for (const leaf& part : whole.leaves) {
      if (const fault found = check_leaf(part, whole))
        return failure{"'" + part.name + "' " + found};
      if (part.block_offset != align_up(end, part.alignment))
        return failure{"'" + part.name + "' is misplaced in the parameter block"};
      end = part.block_offset + part.size;
    }
    for (std::uint32_t number = 0; number <= whole.referents.size(); ++number)
      if (const fault found = check_nesting(leaves_in(number, whole)))
        return failure{"parameter '" + whole.name + "' " + found};
  }
  if (end > max_parameter_block_bytes)
    return failure{"its parameters take " + std::to_string(end) +
                   " bytes, but a kernel's may take " + std::to_string(max_parameter_block_bytes) +
                   "; pass large data through a view"};
  if (end != target.block_bytes)
    return failure{"its parameter block has the wrong size"};
  return std::nullopt;
}

std::optional<failure> check_kernel(const kernel& target) {
  if (target.static_shared_bytes > max_static_shared_bytes ||
      target.cpu.shared_extent > max_object_bytes || !is_alignment(target.cpu.shared_alignment))
    return failure{"its shared memory has a bad size or alignment"};
  if (std::optional<failure> problem = check_parameters(target))
    return problem;
  if (!is_sound(target.hidden_arguments, 0, target))
    return failure{"it has a bad hidden argument"};
  if (!target.cluster_dims.empty() && target.cluster_dims.size() != 3)
    return failure{"its cluster does not have three extents"};
  if (target.width_bound &&
      !is_sound(fact_of_leaf(*target.width_bound, predicate::within), leaves_of(target)))
    return failure{"the bound of its width is no integer"};
  const std::vector<const leaf*> leaves = leaves_of(target);
  for (const std::uint32_t index : target.accessed_pointers)
    if (index >= leaves.size() || leaves[index]->type != primitive::ptr)
      return failure{"one of its accessed pointers is no pointer"};
  for (const std::uint32_t index : target.unwritten_pointers)
    if (index >= leaves.size() || leaves[index]->type != primitive::ptr)
      return failure{"one of its unwritten pointers is no pointer"};
  if (target.reach && !is_sound(*target.reach, leaves))
    return failure{"the reach of its pointers has a bad step"};
  if (target.tiles && (!is_sound(*target.tiles, leaves) || !target.variants.empty()))
    return failure{"the needs of its tiles are bad"};
  for (const variant& subject : target.variants) {
    if (!is_sound(subject, target))
      return failure{"its variant '" + subject.name + "' has a bad fact"};
    if (!has_sound_divisors(subject, target))
      return failure{"its variant '" + subject.name + "' has a bad divisor"};
    if (!is_sound(subject.hidden_arguments, std::ssize(subject.divisors), target))
      return failure{"its variant '" + subject.name + "' has a bad hidden argument"};
  }
  return std::nullopt;
}

} // namespace kiln::core
