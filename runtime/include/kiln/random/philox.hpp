// Philox4x32-10 by Salmon, Moraes, Dror and Shaw: each output is a function of a key and a counter,
// so there is no state to set up, load or store.
#pragma once

#include <kiln/detail/config.hpp>

#include <cstdint>

namespace kiln {

/// A uniform random bit generator with cuRAND's subsequences, each of 2^66 outputs.
class philox4x32 {
public:
  using result_type = std::uint32_t;

  struct words {
    std::uint32_t x, y, z, w;
    friend constexpr bool operator==(const words&, const words&) = default;
  };

  /// Four outputs. The low half of `key` is the algorithm's first key word.
  static constexpr words block(words counter, std::uint64_t key) noexcept {
    std::uint32_t key0 = low(key);
    std::uint32_t key1 = high(key);
    for (int round = 0; round < 10; ++round, key0 += 0x9e3779b9, key1 += 0xbb67ae85) {
      const std::uint64_t left = std::uint64_t{0xd2511f53} * counter.x;
      const std::uint64_t right = std::uint64_t{0xcd9e8d57} * counter.z;
      counter = {high(right) ^ counter.y ^ key0, low(right), high(left) ^ counter.w ^ key1,
                 low(left)};
    }
    return counter;
  }

  constexpr philox4x32() noexcept : philox4x32(0) {}

  /// Starts `offset` outputs into a subsequence. The cost is the same for any arguments.
  constexpr explicit philox4x32(std::uint64_t seed, std::uint64_t subsequence = 0,
                                std::uint64_t offset = 0) noexcept
      : key_(seed), subsequence_(subsequence) {
    discard(offset);
  }

  static constexpr result_type min() noexcept { return 0; }
  static constexpr result_type max() noexcept { return UINT32_MAX; }

  constexpr result_type operator()() noexcept {
    if (left_ == 0) {
      ready_ =
          block({low(next_block_), high(next_block_), low(subsequence_), high(subsequence_)}, key_);
      ++next_block_;
      left_ = 4;
    }
    // An index would move the words from registers to a GPU's local memory.
    const result_type result = ready_.x;
    ready_ = {ready_.y, ready_.z, ready_.w, 0};
    --left_;
    return result;
  }

  /// Skips `count` outputs, in constant time.
  constexpr void discard(std::uint64_t count) noexcept {
    if (count >= left_) {
      count -= left_;
      next_block_ += count / 4;
      count %= 4;
      ready_ = {};
      left_ = 0;
    }
    for (; count != 0; --count)
      (*this)();
  }

  friend constexpr bool operator==(const philox4x32&, const philox4x32&) = default;

private:
  static constexpr std::uint32_t low(std::uint64_t x) noexcept {
    return static_cast<std::uint32_t>(x);
  }
  static constexpr std::uint32_t high(std::uint64_t x) noexcept { return low(x >> 32); }

  std::uint64_t key_;
  std::uint64_t subsequence_;
  std::uint64_t next_block_ = 0;
  words ready_ = {}; ///< the `left_` outputs that remain of the last block, then zeros
  std::uint32_t left_ = 0;
};

} // namespace kiln
