// Whether a launch may take a variant, and the shape in which that then runs.
#pragma once

#include "core/variants/fact_check.hpp"
#include "core/variants/reshaping.hpp"

namespace kiln::core {

/// Made once for a variant; a check allocates nothing.
class variant_check {
public:
  /// Both have passed `check_kernel`, and outlive this.
  variant_check(const kernel& owner, const variant& subject, std::uint32_t multiprocessors = 1);

  struct obstacle {
    enum : std::uint8_t { too_new, block_shape, small_launch, broken_fact } kind;
    fact_check::breach breach = {};
  };

  /// `block` holds the packed leaves. Merging is worth it only if it leaves `min_threads`. With
  /// zero there is no `small_launch`, which is the one obstacle that is only a guess about speed.
  /// Without `allocations`, only their reach keeps pointers apart.
  std::optional<obstacle> find_obstacle(const void* block, const launch_extents& asked,
                                        std::uint64_t min_threads,
                                        const allocation_finder* allocations = nullptr) const;

  const fact_check& facts() const { return facts_; }

  /// Such as "'y' overlaps 'x'".
  std::string explain(const obstacle& found) const;

  /// What to launch the variant with, so that the threads of `asked` run.
  launch_extents extents_for(const launch_extents& asked, std::size_t width_choice = 0) const {
    return subject_.reshapes() ? reshape(subject_, asked, multiprocessors_, width_choice) : asked;
  }

private:
  const kernel& owner_;
  const variant& subject_;
  std::uint32_t multiprocessors_;
  bool is_known_;
  fact_check facts_;
};

} // namespace kiln::core
