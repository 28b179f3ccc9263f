#include "emulator/machine/memory_barrier.hpp"

#include <cstdlib>

namespace kiln::emulator {

void memory_barrier::advance() {
  if (lacking_ == 0 && lacking_bytes_ == 0) {
    ++phase_;
    lacking_ = expected_;
  }
}

bool memory_barrier::arrive(u32 count) {
  if (count == 0 || count > lacking_)
    return false;
  lacking_ -= count;
  advance();
  return true;
}

bool memory_barrier::expect_bytes(s64 bytes) {
  lacking_bytes_ += bytes;
  advance();
  return std::abs(lacking_bytes_) <= max_count;
}

void memory_barrier::arrive_after(std::function<void()> land) {
  in_flight_.push_back({std::move(land), 0, true});
  ++arrivals_in_flight_;
}

void memory_barrier::count_bytes_after(std::function<void()> land, u64 bytes) {
  in_flight_.push_back({std::move(land), bytes, false});
}

bool memory_barrier::settle() {
  if (in_flight_.empty() || lacking_ > arrivals_in_flight_)
    return false;
  for (const u64 awaited = phase_; phase_ == awaited && !in_flight_.empty();) {
    const copy& next = in_flight_.front();
    next.land();
    lacking_bytes_ -= static_cast<s64>(next.bytes);
    lacking_ -= next.arrives;
    arrivals_in_flight_ -= next.arrives;
    in_flight_.pop_front();
    advance();
  }
  return true;
}

} // namespace kiln::emulator
