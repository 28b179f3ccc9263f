#include "emulator/machine/in_flight.hpp"

#include <cstring>
#include <utility>

namespace kiln::emulator {

void piece::spoil() const { std::memset(to, 0xff, bytes); }

void piece::land() const { from ? std::memcpy(to, from, bytes) : std::memset(to, 0, bytes); }

void snapshot::add(const std::byte* from, u64 bytes) {
  places_.emplace_back(from, bytes);
  bytes_.insert(bytes_.end(), from, from + bytes);
}

bool snapshot::is_current() const {
  const std::byte* kept = bytes_.data();
  for (const std::span place : places_)
    if (std::memcmp(std::exchange(kept, kept + place.size()), place.data(), place.size()) != 0)
      return false;
  return true;
}

void bulk_store::finish_reading(const warp& user, unsigned lane) {
  if (!std::exchange(has_read, true) && !source.is_current())
    user.fault(lane, "shared memory has changed while a bulk copy was reading it");
}

void bulk_store::land() const {
  const std::byte* from = source.bytes().data();
  for (const std::span to : targets)
    std::memcpy(to.data(), std::exchange(from, from + to.size()), to.size());
}

void work_in_flight::finish(const warp& user) {
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    for (const bulk_store& each : stores[lane].pending) {
      if (!each.has_read)
        user.fault(lane, "the block ends while a bulk copy is reading its shared memory");
      each.land();
    }
  }
}

} // namespace kiln::emulator
