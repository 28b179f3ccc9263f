// What Kiln and CUB are both asked to do. nvcc reads this file too.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bench {

enum class algorithm : std::uint8_t {
  sum_32,
  functor_32,
  sum_64,
  select_half,
  unique,
  reduce_by_key,
  segmented_sum,
  histogram,
  radix_32,
  radix_pairs,
  radix_64,
  merge_sort,
  sum_float,
  sum_of_squares,
};

inline constexpr int segment_length = 256;
inline constexpr int histogram_bins = 256;

/// Device memory. A sort finds its input in the outputs, and may overwrite the inputs.
struct operands {
  std::int64_t n;
  void* in;
  void* other_in;
  void* out;
  void* other_out;
  std::int64_t* count;
  void* scratch; ///< null makes Kiln use its pool
  std::size_t scratch_bytes;
};

#ifdef __CUDACC__
#define BOTH_SIDES __host__ __device__
#else
#define BOTH_SIDES
#endif

struct larger {
  BOTH_SIDES unsigned operator()(unsigned a, unsigned b) const { return a < b ? b : a; }
};
struct is_odd {
  BOTH_SIDES bool operator()(unsigned x) const { return (x & 1) != 0; }
};
struct is_less {
  BOTH_SIDES bool operator()(unsigned a, unsigned b) const { return a < b; }
};
struct square {
  BOTH_SIDES unsigned operator()(unsigned x) const { return x * x; }
};

#undef BOTH_SIDES

// Each queues its work on the default stream.
void run_kiln(algorithm which, const operands& on);
void run_cub(algorithm which, const operands& on);

} // namespace bench
