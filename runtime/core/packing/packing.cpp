// Runs packing plans, and undoes what they do.
#include "core/packing/packing.hpp"

#include "core/types/scalar.hpp"

#include <cstring>

namespace kiln::core {
namespace {

std::uint64_t load_word(const char* source) {
  std::uint64_t word = 0;
  std::memcpy(&word, source, sizeof word);
  return word;
}

/// The usual sizes, a scalar and a view of rank 1, need no call.
void copy_bytes(char* to, const void* from, std::uint64_t size) {
  if (size == 8)
    std::memcpy(to, from, 8);
  else if (size == 4)
    std::memcpy(to, from, 4);
  else if (size == 24)
    std::memcpy(to, from, 24);
  else
    std::memcpy(to, from, size);
}

/// Which of `leaves` are in the payload of an optional that is empty in `object`.
std::vector<bool> absent_leaves(std::span<const leaf> leaves, const char* object) {
  std::vector<bool> absent(leaves.size());
  for (std::size_t i = leaves.size(); i-- > 0;)
    if (!absent[i] && leaves[i].payload_leaves > 0 && object[leaves[i].object_offset] == 0)
      for (std::size_t j = i - leaves[i].payload_leaves; j < i; ++j)
        absent[j] = true;
  return absent;
}

} // namespace

std::optional<failure> packing_plan::pack(const void* const* arguments, void* block) const {
  const step* const end = steps_.data() + steps_.size();
  for (const step* next = steps_.data(); next != end; ++next) {
    const auto from = [&] {
      return static_cast<const char*>(arguments[next->argument]) + next->from;
    };
    char* const to = static_cast<char*>(block) + next->to;
    switch (next->what) {
    case operation::copy:
      copy_bytes(to, from(), next->size);
      break;
    case operation::zero:
      // An array's two null pointers need no call.
      if (next->size == 16)
        std::memset(to, 0, 16);
      else
        std::memset(to, 0, next->size);
      break;
    case operation::constant:
      if (next->size == 1)
        *to = static_cast<char>(next->operand);
      else
        std::memcpy(to, &next->operand, 8);
      break;
    case operation::product: {
      std::uint64_t product = 1;
      for (std::uint64_t d = 0; d < next->operand; ++d)
        product *= load_word(from() + 8 * d);
      std::memcpy(to, &product, 8);
      break;
    }
    case operation::skip_if_empty:
      if (*from() == 0) {
        std::memset(to, 0, next->size);
        next += next->operand;
      }
      break;
    default:
      if (std::optional<failure> problem = run_checked(*next, from(), to))
        return failure{checks_[next->operand].subject + ": " + problem->message};
    }
  }
  for (const auto& [argument, path, plan] : gatherings_) {
    const void* object = arguments[argument];
    for (const std::uint64_t offset : path)
      std::memcpy(static_cast<void*>(&object), static_cast<const char*>(object) + offset,
                  sizeof object);
    plan.pack(&object, block);
  }
  return std::nullopt;
}

std::optional<failure> packing_plan::run_checked(const step& next, const char* from,
                                                 char* to) const {
  const check& types = checks_[next.operand];
  if (next.what == operation::convert)
    return convert_scalar(types.from, from, types.to, to);
  if (next.what == operation::require_value) {
    if (*from == 0)
      return failure{"an empty optional does not fit " + types.to.spelling()};
    return std::nullopt;
  }
  const std::uint64_t alignment = types.to.element().alignment();
  if (load_word(from) % alignment != 0)
    return failure{"its address and strides must be multiples of " + std::to_string(alignment) +
                   " to fit " + types.to.spelling()};
  return std::nullopt;
}

void unflatten(std::span<const parameter> parameters, const void* block, void* const* objects) {
  for (std::size_t i = 0; i < parameters.size(); ++i)
    for (const leaf& part : parameters[i].leaves)
      if (part.is_stored())
        std::memcpy(static_cast<char*>(objects[i]) + part.object_offset,
                    static_cast<const char*>(block) + part.block_offset, part.size);
}

std::optional<failure> check_round_trip(const parameter& described, const void* object) {
  kernel holder;
  holder.parameters = {described};
  lay_out_parameter_block(holder);
  if (std::optional<failure> problem = check_parameters(holder))
    return problem;

  const auto* original = static_cast<const char*>(object);
  const std::vector<bool> absent = absent_leaves(described.leaves, original);
  std::vector<char> block(holder.block_bytes);
  std::vector<char> copy(described.size);
  void* const target = copy.data();
  packing_plan::identity(holder.parameters).pack(&object, block.data());
  unflatten(holder.parameters, block.data(), &target);

  std::vector<bool> taken(described.size);
  for (std::size_t i = 0; i < described.leaves.size(); ++i) {
    const leaf& part = described.leaves[i];
    for (std::uint64_t at = part.object_offset;
         part.is_stored() && at < part.object_offset + part.size; ++at) {
      if (taken[at])
        return failure{"'" + part.name + "' overlaps another part of " + described.type};
      taken[at] = true;
      if (copy[at] != (absent[i] ? 0 : original[at]))
        return failure{"'" + part.name + "' of " + described.type + " does not arrive intact"};
    }
  }
  return std::nullopt;
}

} // namespace kiln::core
