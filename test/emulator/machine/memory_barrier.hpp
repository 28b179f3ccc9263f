// An `mbarrier`. Its state is kept here, and not in its 8 bytes of shared memory.
#pragma once

#include "emulator/basics.hpp"

#include <deque>
#include <functional>

namespace kiln::emulator {

class memory_barrier {
public:
  /// The most arrivals or bytes that a phase can lack.
  static constexpr s64 max_count = (1 << 20) - 1;

  explicit memory_barrier(u32 arrivals) : expected_(arrivals), lacking_(arrivals) {}

  u64 phase() const { return phase_; }
  /// False if the phase does not lack so many.
  [[nodiscard]] bool arrive(u32 count);
  void expect_arrival() { ++lacking_; }
  /// False if there would be too many.
  [[nodiscard]] bool expect_bytes(s64 bytes);

  /// `land` completes a copy, which then arrives, or else counts as `bytes`.
  void arrive_after(std::function<void()> land);
  void count_bytes_after(std::function<void()> land, u64 bytes);
  bool has_copies_in_flight() const { return in_flight_.size() > arrivals_in_flight_; }

  /// Lands copies until the phase is complete, if it lacks nothing else. False if none landed.
  bool settle();

private:
  struct copy {
    std::function<void()> land;
    u64 bytes;
    bool arrives;
  };

  void advance();

  u64 phase_ = 0;
  u32 expected_;
  s64 lacking_;
  s64 lacking_bytes_ = 0;
  std::deque<copy> in_flight_;
  u32 arrivals_in_flight_ = 0;
};

} // namespace kiln::emulator
