#include "core/variants/variant_choice.hpp"

#include "core/variants/wording.hpp"

#include <algorithm>

namespace kiln::core {
namespace {

bool is_worth_merging(const variant& subject, const launch_extents& asked,
                      std::uint64_t min_threads) {
  // Only a loop that shares loads gets more than four rows. There they are independent chains of
  // work, which hide latency as more warps would.
  const std::uint32_t costly_rows =
      subject.merged_rows > 4 ? subject.merged_rows / 4 : subject.merged_rows;
  const auto& [grid, block] = asked;
  const double threads = static_cast<double>(grid[0]) * grid[1] * grid[2] * asked.block_threads();
  const std::uint64_t wanted =
      min_threads * subject.merged_threads * costly_rows * (subject.needs_waves ? 16 : 1);
  if (subject.keeps_blocks &&
      asked.block_threads() * subject.packed_blocks < warp_size * subject.strands())
    return false;
  // With fewer, too many threads would have a short group of rows, and run those one by one.
  const std::uint32_t rows = subject.swaps_axes ? 0 : 1;
  if (subject.any_block && subject.merged_rows > 1 &&
      std::uint64_t{grid[rows]} * block[rows] < std::uint64_t{4} * subject.merged_rows)
    return false;
  return subject.strands() == 1 || threads >= static_cast<double>(wanted);
}

} // namespace

variant_check::variant_check(const kernel& owner, const variant& subject,
                             std::uint32_t multiprocessors)
    : owner_(owner), subject_(subject), multiprocessors_(multiprocessors),
      is_known_(is_known(subject)), facts_(owner, subject.facts) {}

std::optional<variant_check::obstacle>
variant_check::find_obstacle(const void* block, const launch_extents& asked,
                             std::uint64_t min_threads,
                             const allocation_finder* allocations) const {
  if (!is_known_)
    return obstacle{obstacle::too_new};
  if (subject_.reshapes() && !can_reshape(subject_, asked))
    return obstacle{obstacle::block_shape};
  if (min_threads != 0 && (subject_.on_trial || (subject_.reshapes() &&
                                                 !is_worth_merging(subject_, asked, min_threads))))
    return obstacle{obstacle::small_launch};
  if (const fact_check::breach found = facts_.find_breach(block, asked, allocations); found.broken)
    return obstacle{obstacle::broken_fact, found};
  return std::nullopt;
}

std::string variant_check::explain(const obstacle& found) const {
  switch (found.kind) {
  case obstacle::too_new:
    return std::string(needs_newer_runtime);
  case obstacle::block_shape:
    return shape_needed_by(subject_);
  case obstacle::small_launch:
    return subject_.on_trial ? "only a measurement chooses it" : "too few threads would be left";
  case obstacle::broken_fact:
    break;
  }
  return explain_breach(owner_, found.breach);
}

} // namespace kiln::core
