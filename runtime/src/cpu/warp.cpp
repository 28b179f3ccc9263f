#include "src/cpu/warp.hpp"

namespace kiln::runtime::cpu {

using enum detail::warp_operation;

std::uint32_t shuffle_source(detail::warp_operation mode, std::uint32_t lane, std::uint32_t operand,
                             std::uint32_t width) {
  operand %= warp::size;
  const std::uint32_t first = lane & -width;
  const std::uint32_t last = first + width - 1;
  switch (mode) {
  case shuffle_index:
    return first + operand % width;
  case shuffle_up:
    return lane >= first + operand ? lane - operand : lane;
  case shuffle_down:
    return lane + operand <= last ? lane + operand : lane;
  default:
    return (lane ^ operand) <= last ? lane ^ operand : lane;
  }
}

lane_set warp::end(std::uint32_t lane) {
  live_ &= ~(lane_set{1} << lane);
  lane_set completed = 0;
  for_each_lane(waiting_, [&](std::uint32_t other) { completed |= complete(requests_[other]); });
  return completed;
}

lane_set warp::holding(lane_set lanes, std::uint64_t value) const {
  lane_set found = 0;
  for_each_lane(lanes, [&](std::uint32_t lane) {
    found |= lane_set{requests_[lane].value == value} << lane;
  });
  return found;
}

lane_set warp::complete(const warp_request& request) {
  const lane_set lanes = request.mask & live_;
  if ((lanes & ~waiting_) != 0)
    return 0;
  // A lane that waits with other lanes, or for something else, may yet come to this.
  bool agree = true;
  for_each_lane(lanes, [&](std::uint32_t lane) {
    agree &= requests_[lane].operation == request.operation && requests_[lane].mask == request.mask;
  });
  if (!agree)
    return 0;

  const lane_set ayes = holding(lanes, 1);
  const auto answer = [&](const warp_request& own) -> std::uint32_t {
    switch (own.operation) {
    case vote_all:
      return ayes == lanes;
    case vote_any:
      return ayes != 0;
    case vote_equal:
      return ayes == lanes || ayes == 0;
    case vote_ballot:
      return ayes;
    case match_any_32:
    case match_any_64:
      return holding(lanes, own.value);
    case match_all_32:
    case match_all_64:
      return holding(lanes, own.value) == lanes ? lanes : 0;
    default:
      // What a shuffle reads from a lane that takes no part is undefined.
      return lanes >> own.source & 1 ? static_cast<std::uint32_t>(requests_[own.source].value) : 0;
    }
  };
  for_each_lane(lanes, [&](std::uint32_t lane) { results_[lane] = answer(requests_[lane]); });
  waiting_ &= ~lanes;
  return lanes;
}

} // namespace kiln::runtime::cpu
