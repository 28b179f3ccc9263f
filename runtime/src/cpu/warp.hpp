// What the lanes of one warp ask of each other, and the answers. The scheduler does the waiting.
#pragma once

#include <kiln/detail/abi.hpp>

#include <array>

namespace kiln::runtime::cpu {

using lane_set = std::uint32_t;

struct warp_request {
  detail::warp_operation operation;
  lane_set mask;
  std::uint64_t value = 0;
  std::uint32_t source = 0; ///< the lane that a shuffle reads
};

/// The lane that `lane` reads in a shuffle, by the rules of PTX's `shfl.sync`.
std::uint32_t shuffle_source(detail::warp_operation mode, std::uint32_t lane, std::uint32_t operand,
                             std::uint32_t width);

class warp {
public:
  static constexpr std::uint32_t size = 32;

  void start(std::uint32_t lanes) {
    live_ = ~lane_set{0} >> (size - lanes);
    waiting_ = 0;
  }

  // Each gives the lanes whose operation it has completed.

  lane_set arrive(std::uint32_t lane, const warp_request& request) {
    requests_[lane] = request;
    waiting_ |= lane_set{1} << lane;
    return complete(request);
  }
  /// As on a GPU, nobody waits for a lane that has ended.
  lane_set end(std::uint32_t lane);

  /// Of the last operation of `lane` that was completed.
  std::uint32_t result(std::uint32_t lane) const { return results_[lane]; }

private:
  lane_set complete(const warp_request& request);
  lane_set holding(lane_set lanes, std::uint64_t value) const;

  lane_set live_ = 0;
  lane_set waiting_ = 0;
  std::array<warp_request, size> requests_{};
  std::array<std::uint32_t, size> results_{};
};

/// Calls `action` with each lane, lowest first.
void for_each_lane(lane_set lanes, auto action) {
  for (; lanes != 0; lanes &= lanes - 1)
    action(static_cast<std::uint32_t>(__builtin_ctz(lanes)));
}

} // namespace kiln::runtime::cpu
