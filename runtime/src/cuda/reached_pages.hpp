// The pages of GPU memory that a context was lately found to reach, so that a launch need not ask
// the driver. A stale entry only loses a refusal: the GPU then reports the access itself.
#pragma once

#include "core/support/arithmetic.hpp"

#include <array>
#include <atomic>
#include <cstdint>

namespace kiln::runtime::cuda {

class reached_pages {
public:
  /// True for a null pointer too.
  bool has(std::uint64_t address) const {
    return address == 0 ||
           pages_[place_of(address)].load(std::memory_order_relaxed) == address >> page_bits;
  }
  void add(std::uint64_t address) {
    pages_[place_of(address)].store(address >> page_bits, std::memory_order_relaxed);
  }

private:
  /// A GPU's memory is mapped in pages of 2 MiB, which hold nothing else.
  static constexpr int page_bits = 21;
  static constexpr int place_bits = 9;

  static std::size_t place_of(std::uint64_t address) {
    return core::hash_to_bits(address >> page_bits, place_bits);
  }

  std::array<std::atomic<std::uint64_t>, 1 << place_bits> pages_ = {};
};

} // namespace kiln::runtime::cuda
