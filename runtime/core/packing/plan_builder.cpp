// Works out packing plans.
#include "core/packing/data_model.hpp"
#include "core/packing/packing.hpp"
#include "core/types/scalar.hpp"

#include <algorithm>

namespace kiln::core {

/// Appends the steps for one argument to a plan.
class plan_builder {
public:
  using leaves = std::span<const leaf>;

  plan_builder(packing_plan& plan, std::size_t argument)
      : plan_(plan), argument_(static_cast<std::uint32_t>(argument)),
        first_open_(plan.steps_.size()) {}

  /// `from` and `to` have the same roles and sizes.
  void copy(leaves from, leaves to) {
    // An optional's flag follows its payload. Going backward finds the outermost ones.
    std::vector<std::size_t> flags;
    for (std::size_t end = to.size(); end > 0; end -= to[end - 1].payload_leaves + 1)
      if (to[end - 1].payload_leaves > 0)
        flags.push_back(end - 1);

    for (std::size_t i = 0; i < to.size(); ++i) {
      if (!flags.empty() && i + to[flags.back()].payload_leaves == flags.back()) {
        const std::size_t count = flags.back() - i;
        const std::size_t guard = begin_payload(from[flags.back()], to.subspan(i, count));
        copy(from.subspan(i, count), to.subspan(i, count));
        end_payload(guard);
        i += count;
        flags.pop_back();
      }
      copy_leaf(from.subspan(i), to[i]);
    }
  }

  std::optional<failure> convert(const parameter& argument, const parameter& target) {
    subject_ = "argument " + std::to_string(argument_ + 1) +
               (target.name.empty() ? "" : " ('" + target.name + "')");
    const result<type> from = checked_type(argument);
    const result<type> to = checked_type(target);
    if (!from || !to)
      return failure{subject_ + ": " + (from ? to : from).error().message};
    if (!convert(*from, argument.leaves, *to, target.leaves))
      return failure{subject_ + ": no value of " + argument.type + " can be converted to " +
                     target.type};
    return std::nullopt;
  }

private:
  using operation = packing_plan::operation;

  /// Steps index leaves by what the type says, so the two must agree.
  static result<type> checked_type(const parameter& described) {
    result<type> parsed = parse_type(described.type);
    if (!parsed)
      return parsed;
    const result<std::vector<leaf>> expected = argument_leaves({*parsed}, "");
    if (!expected)
      return expected.error();
    const auto alike = [](const leaf& a, const leaf& b) {
      return a.role == b.role && a.size == b.size && a.payload_leaves == b.payload_leaves;
    };
    if (!std::ranges::equal(*expected, described.leaves, alike))
      return failure{"its leaves are not those of " + described.type};
    return parsed;
  }

  bool convert(type from, leaves source, type to, leaves target) {
    using enum type_kind;
    if (from.kind() == none && (to.kind() == optional || to.kind() == pointer)) {
      add(operation::zero, 0, target[0].block_offset, extent_of(target));
      return true;
    }
    if (from.kind() == optional || to.kind() == optional)
      return convert_optional(from, source, to, target);
    if (from.kind() == tuple && to.kind() == tuple)
      return convert_tuple(from, source, to, target);
    if (from.kind() == to.kind() && (to.kind() == array || to.kind() == pointer))
      return convert_address(from, source, to, target);
    if (from.matches(to)) {
      copy(source, target);
      return true;
    }
    if (!can_convert_scalar(from, to) ||
        (from.is_complex() && source[1].object_offset != source[0].object_offset + source[0].size))
      return false;
    add_check(operation::convert, source[0], target[0], from, to);
    return true;
  }

  bool convert_optional(type from, leaves source, type to, leaves target) {
    const auto payload = [](leaves whole) { return whole.first(whole.size() - 1); };
    if (to.kind() != type_kind::optional) {
      add_check(operation::require_value, source.back(), {}, from, to);
      return convert(from.element(), payload(source), to, target);
    }
    if (from.kind() != type_kind::optional) {
      const bool converts = convert(from, source, to.element(), payload(target));
      add(operation::constant, 0, target.back().block_offset, 1, 1);
      return converts;
    }
    const std::size_t guard = begin_payload(source.back(), payload(target));
    const bool converts = convert(from.element(), payload(source), to.element(), payload(target));
    end_payload(guard);
    copy_leaf(source.last(1), target.back());
    return converts;
  }

  bool convert_tuple(type from, leaves source, type to, leaves target) {
    if (from.members().size() != to.members().size())
      return false;
    const auto take = [](leaves& rest, type member) {
      const std::size_t count = count_leaves(member);
      return std::exchange(rest, rest.subspan(count)).first(count);
    };
    for (std::size_t i = 0; i < to.members().size(); ++i) {
      const type given = from.members()[i];
      const type wanted = to.members()[i];
      if (!convert(given, take(source, given), wanted, take(target, wanted)))
        return false;
    }
    return true;
  }

  bool convert_address(type from, leaves source, type to, leaves target) {
    const bool forgets_type = to.element().kind() == type_kind::void_type;
    if (from.rank() != to.rank() || !(forgets_type || from.element().matches(to.element())))
      return false;
    // A packed record matches an aligned one, whose loads would fault at an odd address.
    if (from.element().alignment() < to.element().alignment())
      for (const leaf& part : source)
        if (part.is_stored() && part.role != leaf_role::extent)
          add_check(operation::require_aligned, part, {}, from, to);
    copy(source, target);
    return true;
  }

  /// `from` starts with the counterpart of `to`.
  void copy_leaf(leaves from, const leaf& to) {
    switch (to.role) {
    case leaf_role::null:
      return add(operation::zero, 0, to.block_offset, to.size);
    case leaf_role::item_size:
      return add(operation::constant, 0, to.block_offset, to.size, to.constant);
    case leaf_role::item_count: {
      // The extents follow the item size and the data pointer.
      const leaves rest = from.subspan(3);
      std::size_t rank = 0;
      while (rank < rest.size() && rest[rank].role == leaf_role::extent)
        ++rank;
      return add(operation::product, rank ? rest[0].object_offset : 0, to.block_offset, to.size,
                 rank);
    }
    default:
      return add(operation::copy, from[0].object_offset, to.block_offset, to.size);
    }
  }

  static std::uint64_t extent_of(leaves run) {
    return run.empty() ? 0 : run.back().block_offset + run.back().size - run[0].block_offset;
  }

  std::size_t begin_payload(const leaf& flag, leaves payload) {
    add(operation::skip_if_empty, flag.object_offset, payload.empty() ? 0 : payload[0].block_offset,
        extent_of(payload));
    return plan_.steps_.size() - 1;
  }

  void end_payload(std::size_t guard) {
    first_open_ = plan_.steps_.size();
    plan_.steps_[guard].operand = first_open_ - guard - 1;
  }

  void add_check(operation what, const leaf& source, const leaf& target, type from, type to) {
    add(what, source.object_offset, target.block_offset, 0, plan_.checks_.size());
    plan_.checks_.push_back({from, to, subject_});
  }

  void add(operation what, std::uint64_t from, std::uint64_t to, std::uint64_t size,
           std::uint64_t operand = 0) {
    if (plan_.steps_.size() > first_open_) {
      packing_plan::step& last = plan_.steps_.back();
      const bool continues =
          what == operation::zero || (what == operation::copy && last.from + last.size == from);
      if (last.what == what && continues && last.to + last.size == to) {
        last.size += size;
        return;
      }
    }
    plan_.steps_.push_back({what, argument_, from, to, size, operand});
  }

  packing_plan& plan_;
  std::uint32_t argument_;
  /// Earlier steps belong to another argument or may be skipped, so nothing is merged into them.
  std::size_t first_open_;
  std::string subject_;
};

packing_plan packing_plan::identity(std::span<const parameter> parameters) {
  packing_plan plan;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const parameter& whole = parameters[i];
    plan_builder(plan, i).copy(leaves_in(0, whole), leaves_in(0, whole));
    for (std::uint32_t object = 1; object <= whole.referents.size(); ++object) {
      const std::span<const leaf> read = leaves_in(object, whole);
      if (read.empty())
        continue;
      gathering& added = plan.gatherings_.emplace_back(gathering{i, {}, {}});
      for (std::uint32_t step = object; step != 0; step = whole.referents[step - 1].holder)
        added.path.insert(added.path.begin(), whole.referents[step - 1].pointer_offset);
      plan_builder(added.plan, 0).copy(read, read);
    }
  }
  return plan;
}

result<packing_plan> packing_plan::converting(std::span<const parameter> arguments,
                                              std::span<const parameter> parameters) {
  if (arguments.size() > parameters.size())
    return failure{std::to_string(arguments.size()) + " arguments are too many for " +
                   std::to_string(parameters.size()) + " parameters"};
  packing_plan plan;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    plan_builder builder(plan, i);
    if (i >= arguments.size())
      builder.copy(parameters[i].leaves, parameters[i].leaves);
    else if (std::optional<failure> problem = builder.convert(arguments[i], parameters[i]))
      return *problem;
  }
  return plan;
}

} // namespace kiln::core
