// CUB's form of each case, with 32-bit counts, which are its fastest.
#include "cases.hpp"

#include <cub/cub.cuh>
#include <thrust/iterator/transform_iterator.h>

#include <stdexcept>

namespace bench {
namespace {

/// An even number of passes leaves the result where the input was.
template <class T>
cudaError_t sort_keys(const operands& on, std::size_t& bytes) {
  cub::DoubleBuffer<T> keys(static_cast<T*>(on.out), static_cast<T*>(on.in));
  return cub::DeviceRadixSort::SortKeys(on.scratch, bytes, keys, static_cast<int>(on.n));
}

cudaError_t start(algorithm which, const operands& on) {
  const int n = static_cast<int>(on.n);
  auto* const in = static_cast<unsigned*>(on.in);
  auto* const other_in = static_cast<unsigned*>(on.other_in);
  auto* const out = static_cast<unsigned*>(on.out);
  auto* const other_out = static_cast<unsigned*>(on.other_out);
  std::size_t bytes = on.scratch_bytes;
  switch (which) {
  case algorithm::sum_32:
    return cub::DeviceScan::InclusiveSum(on.scratch, bytes, in, out, n);
  case algorithm::functor_32:
    return cub::DeviceScan::InclusiveScan(on.scratch, bytes, in, out, larger(), n);
  case algorithm::sum_64:
    return cub::DeviceScan::InclusiveSum(on.scratch, bytes, static_cast<std::uint64_t*>(on.in),
                                         static_cast<std::uint64_t*>(on.out), n);
  case algorithm::sum_float:
    return cub::DeviceScan::InclusiveSum(on.scratch, bytes, static_cast<float*>(on.in),
                                         static_cast<float*>(on.out), n);
  case algorithm::sum_of_squares:
    return cub::DeviceScan::InclusiveSum(on.scratch, bytes,
                                         thrust::make_transform_iterator(in, square()), out, n);
  case algorithm::select_half:
    return cub::DeviceSelect::If(on.scratch, bytes, in, out, on.count, n, is_odd());
  case algorithm::unique:
    return cub::DeviceSelect::Unique(on.scratch, bytes, in, out, on.count, n);
  case algorithm::reduce_by_key:
    return cub::DeviceReduce::ReduceByKey(on.scratch, bytes, in, out, other_in, other_out, on.count,
                                          cuda::std::plus<>(), n);
  case algorithm::segmented_sum:
    return cub::DeviceSegmentedReduce::Sum(on.scratch, bytes, in, out, n / segment_length, other_in,
                                           other_in + 1);
  case algorithm::histogram:
    return cub::DeviceHistogram::HistogramEven(on.scratch, bytes,
                                               static_cast<unsigned char*>(on.in), out,
                                               histogram_bins + 1, 0, histogram_bins, n);
  case algorithm::radix_32:
    return sort_keys<unsigned>(on, bytes);
  case algorithm::radix_64:
    return sort_keys<std::uint64_t>(on, bytes);
  case algorithm::radix_pairs: {
    cub::DoubleBuffer<unsigned> keys(out, in), values(other_out, other_in);
    return cub::DeviceRadixSort::SortPairs(on.scratch, bytes, keys, values, n);
  }
  case algorithm::merge_sort:
    return cub::DeviceMergeSort::StableSortKeys(on.scratch, bytes, out, n, is_less());
  }
  return cudaErrorInvalidValue;
}

} // namespace

void run_cub(algorithm which, const operands& on) {
  if (const cudaError_t status = start(which, on); status != cudaSuccess)
    throw std::runtime_error(cudaGetErrorString(status));
}

} // namespace bench
