#include "src/cuda/variants.hpp"

#include "src/launch/settings.hpp"
#include "src/support/fail.hpp"

namespace kiln::runtime::cuda {
namespace {

/// Why the GPU cannot run `variant` well in the shape that it needs; null if it can.
const char* find_shortage(const function& general, function& variant, const launch_shape& shape,
                          bool cooperative, bool has_rows) {
  // A tile saves far more loads than a few spilt registers add.
  const std::size_t spare_stack = has_rows ? 64 : 0;
  const launch_limits& limits = variant.limits;
  if (variant.stack_bytes > general.stack_bytes + spare_stack ||
      shape.block_threads() > limits.max_threads)
    return "it needs too many registers";
  if (shape.shared_bytes > limits.max_shared_bytes - limits.static_shared)
    return "it needs too much shared memory";
  if (shape.shared_bytes > variant.allowed_shared_bytes) [[unlikely]]
    allow_large_shared_memory(variant);
  if (cooperative &&
      resident_limit(variant, shape) < index_t{shape.grid[0]} * shape.grid[1] * shape.grid[2])
    return "not all its blocks could run at once";
  return nullptr;
}

} // namespace

// The checks go from the cheapest to the dearest.
[[gnu::always_inline]] inline bool variant_judge::accepts(const loaded_variant& variant,
                                                          const launch_shape& shape,
                                                          std::uint64_t min_threads,
                                                          std::string* reasons) {
  const auto refuse_because = [&](auto explain) {
    if (reasons) [[unlikely]]
      *reasons += concat("; not ", variant.description->name, ": ", explain());
    return false;
  };
  if (shape.has_clusters() && variant.description->reshapes()) [[unlikely]]
    return refuse_because([] { return "it would change the blocks of a cluster"; });
  if (overlap_.overlapped && !reasons && variant.check.facts().shares(overlap_))
    return false;
  if (const auto obstacle = variant.check.find_obstacle(block_, shape, min_threads,
                                                        is_short_ ? nullptr : &allocations_)) {
    if (obstacle->breach.overlapped)
      overlap_ = obstacle->breach;
    return refuse_because([&] { return variant.check.explain(*obstacle); });
  }
  if (const char* const shortage = find_shortage(
          general_, *variant.code, {variant.check.extents_for(shape), shape.shared_bytes},
          description_.cooperative, variant.description->merged_rows > 1))
    return refuse_because([&] { return shortage; });
  return true;
}

const loaded_variant* variant_judge::first_choice(const launch_shape& shape, std::string* reasons) {
  // With fewer, a multiprocessor has too few warps to hide the time that arithmetic takes.
  constexpr std::uint64_t threads_for_each_multiprocessor = 512;
  const std::uint64_t min_threads =
      probe.forced || launch_settings::get().variants == variant_policy::eager
          ? 0
          : threads_for_each_multiprocessor * general_.where->gpu.properties.multiprocessors;
  for (const loaded_variant& variant : general_.variants) {
    if (probe.forced && variant.description->name != probe.forced) [[unlikely]]
      continue;
    if (accepts(variant, shape, min_threads, reasons))
      return &variant;
  }
  return nullptr;
}

bool variant_judge::allows(const loaded_variant& variant, const launch_shape& shape) {
  return accepts(variant, shape, /*min_threads=*/0, nullptr);
}

[[gnu::cold]] std::string describe_build(const loaded_variant* variant) {
  if (!variant)
    return "general";
  const std::uint32_t merged = variant->description->strands();
  return concat(variant->description->name,
                merged > 1 ? concat(", ", merged, " threads in one") : "");
}

[[gnu::cold]] std::string explain_first_choice(const function& general,
                                               const core::kernel& description,
                                               variant_judge& judge, const launch_shape& shape) {
  std::string reasons;
  const loaded_variant* const chosen = judge.first_choice(shape, &reasons);
  if (general.variants.empty())
    reasons = description.variants.empty() ? "; it has no other variant" : "; variants are off";
  return describe_build(chosen) + reasons;
}

} // namespace kiln::runtime::cuda
