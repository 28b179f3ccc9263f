// `histogram`.
#pragma once

#include <kiln/algorithm/elementwise.hpp>
#include <kiln/atomic.hpp>
#include <kiln/detail/algorithm/chunks.hpp>

namespace kiln {

namespace detail::algorithm {

/// So large for a negative one that it is outside too.
template <class Bin>
KILN_DETAIL_INLINE std::uint64_t unsigned_bin(Bin bin) noexcept {
  return static_cast<std::uint64_t>(bin);
}

template <class Counts>
KILN_DETAIL_INLINE void add_count(Counts& counts, index_t bin, std::uint64_t amount) {
  atomic::add(algorithm::at(counts, bin), static_cast<value_t<Counts>>(amount));
}

/// For bins that are too many for a table of each block or chunk.
template <class Bins, class Counts>
struct count_directly {
  KILN_DETAIL_INLINE void operator()(index_t i) {
    if (const auto bin = algorithm::unsigned_bin(algorithm::load(bins, i)); bin < size)
      algorithm::add_count(counts, static_cast<index_t>(bin), 1);
  }

  Bins bins;
  Counts counts;
  std::uint64_t size;
};

/// A block counts in shared memory. With few bins, lanes have copies of their own in different
/// banks, so that neither equal nor random bins slow them down.
template <class Bins, class Counts>
struct count_tiles {
  static constexpr tile_shape shape = gpu_policy::count(sizeof(value_t<Bins>));

  KILN_DETAIL_INLINE void operator()() {
    // One more bin takes all that is outside, which spares a branch.
    KILN_DETAIL_SHARED static std::uint32_t table[gpu_policy::counters + warp_size];
    for (unsigned k = static_cast<unsigned>(thread_in_block()); k < size << copy_bits;
         k += shape.threads)
      table[k] = 0;
    kiln::syncthreads();
    const unsigned copies = 1U << copy_bits;
    std::uint32_t* const own = table + (static_cast<unsigned>(thread_in_block()) & (copies - 1));
    algorithm::for_each_element<shape>(bins, n, [&](const value_t<Bins>& element) {
      const std::uint64_t bin = algorithm::unsigned_bin(element);
      atomic::add(own[(bin < size ? static_cast<unsigned>(bin) : size) << copy_bits], 1);
    });
    kiln::syncthreads();
    for (unsigned bin = static_cast<unsigned>(thread_in_block()); bin < size;
         bin += shape.threads) {
      std::uint32_t total = 0;
      for (unsigned copy = 0; copy < copies; ++copy)
        total += table[(bin << copy_bits) + ((bin + copy) & (copies - 1))];
      if (total != 0)
        algorithm::add_count(counts, bin, total);
    }
  }

  Bins bins;
  Counts counts;
  index_t n;
  unsigned size;
  int copy_bits;
};

template <class Bins, class Counts>
struct count_chunks_apart {
  void operator()(index_t chunk) {
    std::uint64_t* __restrict const table = tables + chunk * size;
    const index_t bins_in_table = size,
                  end = algorithm::at_most((chunk + 1) * part, algorithm::length(bins));
    for (index_t bin = 0; bin < bins_in_table; ++bin)
      table[bin] = 0;
    for (index_t i = chunk * part; i < end; ++i)
      if (const auto bin = algorithm::unsigned_bin(algorithm::load(bins, i));
          bin < static_cast<std::uint64_t>(bins_in_table))
        ++table[bin];
    for (index_t bin = 0; bin < bins_in_table; ++bin)
      if (table[bin] != 0)
        algorithm::add_count(counts, bin, table[bin]);
  }

  Bins bins;
  Counts counts;
  index_t size;
  index_t part;
  std::uint64_t* tables;
};

template <class Bins, class Counts>
void histogram(call here, Bins bins, Counts counts) {
  const index_t n = algorithm::length(bins), size = algorithm::length(counts);
  detail::__kiln_require(algorithm::can_hold<value_t<Counts>>(n),
                         "the counts of kiln::histogram cannot hold every count that could occur; "
                         "give them wider elements");
  here.keep_apart(here.writes("counts", counts, size), here.reads("bins", bins));
  const bool has_tables =
      size <= (here.is_on_gpu() ? gpu_policy::counters : cpu_policy::largest_table);
  const index_t chunks = has_tables && !here.is_on_gpu() ? algorithm::count_tables(n, size) : 0;
  if (!here.reserve(call::room_for<std::uint64_t>(chunks * size)))
    return;
  kiln::parallel_for(size, fill_elements<Counts>{counts, 0}, here.stream());
  if (n == 0 || size == 0)
    return;
  if (!has_tables)
    return kiln::parallel_for(
        n, count_directly<Bins, Counts>{bins, counts, static_cast<std::uint64_t>(size)},
        here.stream());
  if (!here.is_on_gpu())
    return here.on_cpu(chunks, count_chunks_apart<Bins, Counts>{
                                   bins, counts, size, algorithm::count_parts(n, chunks),
                                   here.take<std::uint64_t>(chunks * size)});
  int copy_bits = 0;
  while (copy_bits < 5 && size << (copy_bits + 1) <= gpu_policy::counters)
    ++copy_bits;
  here.on_gpu(algorithm::counting_blocks(n, count_tiles<Bins, Counts>::shape),
              count_tiles<Bins, Counts>{bins, counts, n, static_cast<unsigned>(size), copy_bits});
}

} // namespace detail::algorithm

/// Sets `counts[b]` to the number of elements of `bins` that equal `b`. Others are not counted.
template <class Bins, class Counts>
void histogram(Bins&& bins, Counts&& counts, const workspace& where = {}) {
  namespace impl = detail::algorithm;
  if constexpr (impl::valid<impl::input<Bins>, impl::output<Counts>, impl::holds_bins<Bins>,
                            impl::holds_integers<Counts>>)
    impl::histogram({"histogram", where}, impl::as_input(bins), impl::as_range(counts));
}

} // namespace kiln
