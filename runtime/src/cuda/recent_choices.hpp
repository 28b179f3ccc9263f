// A loop repeats a few short launches exactly, and checking a variant's facts is a third of what
// Kiln adds to each. So each thread remembers its last choices. Without look-ups of allocations, a
// choice follows from the launch's shape, integers and pointers alone.
#pragma once

#include "core/manifest/manifest.hpp"
#include "core/support/arithmetic.hpp"
#include "core/variants/leaf_value.hpp"
#include "src/launch/shape.hpp"

#include <algorithm>
#include <atomic>

namespace kiln::runtime::cuda {

struct loaded_variant;

/// Made once for a kernel in a context.
class recent_choices {
public:
  explicit recent_choices(const core::kernel& description) {
    for (const core::leaf* const leaf : core::leaves_of(description))
      if (leaf->is_stored() && leaf->type != core::primitive::f32 &&
          leaf->type != core::primitive::f64 && leaf->type != core::primitive::bytes)
        numbers_.push_back(leaf);
    // Whether a cooperative variant fits depends on the carve-out too.
    is_usable_ = numbers_.size() <= max_numbers && !description.cooperative;
  }

  const loaded_variant* find_or(const launch_shape& shape, const void* block, auto choose) const {
    if (!is_usable_)
      return choose();
    std::int64_t numbers[max_numbers];
    const std::size_t count = numbers_.size();
    std::uint64_t mixed = serial_;
    for (std::size_t i = 0; i < count; ++i)
      mixed =
          3 * mixed + (numbers[i] = core::value_of(*numbers_[i], static_cast<const char*>(block)));

    choice& known = choices_[core::hash_to_bits(mixed, place_bits)];
    if (known.serial != serial_ || known.shape.grid != shape.grid ||
        known.shape.block != shape.block || known.shape.shared_bytes != shape.shared_bytes ||
        !std::equal(numbers, numbers + count, known.numbers)) {
      known.variant = choose();
      known.serial = serial_;
      known.shape = shape;
      std::copy_n(numbers, count, known.numbers);
    }
    return known.variant;
  }

private:
  static constexpr std::size_t max_numbers = 32;
  static constexpr int place_bits = 4;

  struct choice {
    std::uint64_t serial;
    const loaded_variant* variant;
    launch_shape shape;
    std::int64_t numbers[max_numbers];
  };

  static constinit inline thread_local choice choices_[1 << place_bits] = {};
  static constinit inline std::atomic<std::uint64_t> last_serial_ = 0;

  /// An address could come again after a library has been unloaded.
  const std::uint64_t serial_ = ++last_serial_;
  std::vector<const core::leaf*> numbers_;
  bool is_usable_;
};

} // namespace kiln::runtime::cuda
