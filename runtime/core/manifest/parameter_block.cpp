// Where a kernel's arguments lie in the block that a launch hands over.
#include "core/manifest/manifest.hpp"
#include "core/support/arithmetic.hpp"

#include <algorithm>

namespace kiln::core {

void lay_out_parameter_block(kernel& target) {
  std::uint64_t end = 0;
  for (parameter& whole : target.parameters) {
    for (leaf& part : whole.leaves) {
      part.block_offset = align_up(end, std::max<std::uint64_t>(part.alignment, 1));
      end = part.block_offset + part.size;
    }
  }
  target.block_bytes = end;
}

std::vector<const leaf*> leaves_of(const kernel& target) {
  std::vector<const leaf*> leaves;
  for (const parameter& whole : target.parameters)
    for (const leaf& part : whole.leaves)
      leaves.push_back(&part);
  return leaves;
}

std::span<const leaf> leaves_in(std::uint32_t object, const parameter& whole) {
  const auto found = std::ranges::equal_range(whole.leaves, object, {}, &leaf::referent);
  return {found.begin(), found.end()};
}

bool has_room_for(const kernel& target, const hidden_argument_list& hidden) {
  std::uint64_t end = target.block_bytes;
  for (const hidden_argument kind : hidden)
    end = saturating_add(align_up(end, size_of(kind)), size_of(kind));
  return end <= max_parameter_block_bytes;
}

} // namespace kiln::core
