// Arithmetic on sizes that come from outside and may be absurd.
#pragma once

#include <cstdint>
#include <limits>

namespace kiln::core {

constexpr std::uint64_t align_up(std::uint64_t offset, std::uint64_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

/// A number below 2 to the power of `bits`, on which all of `key` bears.
constexpr std::uint64_t hash_to_bits(std::uint64_t key, int bits) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  return key * golden_ratio >> (64 - bits);
}

constexpr std::uint64_t saturating_add(std::uint64_t a, std::uint64_t b) {
  std::uint64_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? std::numeric_limits<std::uint64_t>::max() : sum;
}

constexpr std::uint64_t saturating_multiply(std::uint64_t a, std::uint64_t b) {
  std::uint64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? std::numeric_limits<std::uint64_t>::max()
                                                : product;
}

} // namespace kiln::core
