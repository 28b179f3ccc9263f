#pragma once

inline constexpr int threads = 128;
inline constexpr int keys_per_thread = 4;
inline constexpr int keys_per_block = threads * keys_per_thread;

/// Sorts the keys of all the block's threads; thread 0 gets the smallest.
extern "C" [[kiln::device]] void block_sort(float (&keys)[keys_per_thread]);
