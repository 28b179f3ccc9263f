// Lets the launches of one kernel in one context find their fastest build and block.
#pragma once

#include "core/tuning/size_class.hpp"
#include "src/cuda/contest.hpp"
#include "src/cuda/recent_choices.hpp"
#include "src/cuda/submit.hpp"
#include "src/cuda/variants.hpp"

#include <forward_list>
#include <mutex>

namespace kiln::runtime::cuda {

/// What is known of the launches of one size class.
class size_record {
public:
  /// Whether this launch is taken to be short, and needs nothing more of the tuner. Racing threads
  /// may miscount, which only moves the next measurement.
  bool passes_as_short() {
    const std::uint32_t left = short_launches_left_.load(std::memory_order_relaxed);
    if (left == 0)
      return false;
    short_launches_left_.store(left - 1, std::memory_order_relaxed);
    return true;
  }

private:
  friend class tuner;

  std::atomic<std::uint64_t> key_ = 0;
  std::atomic<contest*> contests_ = nullptr; ///< a list that only grows
  std::atomic<std::uint32_t> short_launches_left_ = 0;
  /// When those have passed, a few launches are timed to see whether this still holds.
  std::atomic<bool> is_short_ = false;
  // These need the tuner's lock.
  std::uint32_t interval_ = 0;
  std::uint8_t contest_count_ = 0;
  bool was_long_ = false; ///< while it was taken to be short
};

/// Any thread may use it, and none ever waits for another or for the GPU.
class tuner {
public:
  tuner(const function& general, const core::kernel& description);

  /// A resident grid was made for its block.
  bool may_change_block(const launch_request& request) const {
    return ignores_block_ && request.grid != resident;
  }

  /// Null if there is no room for another class.
  size_record* record_for(const launch_request& request, const launch_shape& shape,
                          const void* block) {
    const std::uint64_t key =
        classifier_.classify(block, shape, shape.shared_bytes, may_change_block(request));
    size_record& likely = records_[home_of(key)];
    return likely.key_.load(std::memory_order_relaxed) == key ? &likely : find_or_add(key);
  }

  const recent_choices short_launches;

  /// Submits a launch that does not pass as short.
  status launch(size_record& size, const launch_request& request, const asked_launch& asked);

private:
  static constexpr unsigned record_bits = 7;

  static std::size_t home_of(std::uint64_t key) { return core::hash_to_bits(key, record_bits); }
  size_record* find_or_add(std::uint64_t key);

  class attempt;
  contest* add_contest(size_record& size, const build_list& entered, const asked_launch& asked,
                       bool may_change_block);
  void draw_conclusions(size_record& size, contest& ended, const core::kernel& description);

  const function& general_;
  const bool ignores_block_;
  const core::size_classifier classifier_;
  const core::block_change block_change_;
  std::array<size_record, 1 << record_bits> records_;

  std::mutex mutex_;
  event_store events_;
  std::forward_list<contest> contests_;
};

} // namespace kiln::runtime::cuda
