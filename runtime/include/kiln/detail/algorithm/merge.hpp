// The kernels of `merge`, and of sorting by comparisons.
//
// A merge is cut into tiles of its output. One kernel finds where each starts in the two runs, and
// another merges them. A sort orders each tile, and then merges runs of doubling length.
#pragma once

#include <kiln/detail/algorithm/block_merge.hpp>
#include <kiln/detail/algorithm/chunks.hpp>
#include <kiln/detail/algorithm/two_buffers.hpp>

namespace kiln::detail::algorithm {

/// Two runs, as positions of their sources. Their merge starts at position `first` of the output.
struct run_pair {
  index_t first, first_length;
  index_t second, second_length;

  KILN_DETAIL_INLINE index_t end() const noexcept { return first + first_length + second_length; }
};

// A `Merges` has `pair_in<Unit>(position)`, `read(action)` and `write(action)`.

template <class T, class First, class Second, class Out>
struct one_merge {
  using value_type = T;

  template <int Unit>
  KILN_DETAIL_INLINE run_pair pair_in(index_t /*position*/) const {
    return {0, first_length, 0, n - first_length};
  }
  template <class Action>
  KILN_DETAIL_INLINE void read(Action action) {
    action([&](bool is_second, index_t i) {
      return is_second ? static_cast<T>(algorithm::load(second, i))
                       : static_cast<T>(algorithm::load(first, i));
    });
  }
  template <class Action>
  KILN_DETAIL_INLINE void write(Action action) {
    action(out);
  }

  First first;
  Second second;
  Out out;
  index_t first_length;
  index_t n;
};

template <class Range>
struct merge_pass {
  using value_type = value_t<Range>;

  /// Runs are as long as a power of two of `Unit`s, which spares a slow division.
  template <int Unit>
  KILN_DETAIL_INLINE run_pair pair_in(index_t position) const {
    const index_t first = (position / Unit >> (doublings + 1) << (doublings + 1)) * Unit,
                  width = index_t{Unit} << doublings;
    const index_t middle = algorithm::at_most(first + width, n);
    return {first, middle - first, middle, algorithm::at_most(middle + width, n) - middle};
  }
  template <class Action>
  KILN_DETAIL_INLINE void read(Action action) {
    buffers.with(!writes_spare, [&](auto& source) {
      action([&](bool /*is_second*/, index_t i) { return algorithm::load(source, i); });
    });
  }
  template <class Action>
  KILN_DETAIL_INLINE void write(Action action) {
    buffers.with(writes_spare, action);
  }

  two_buffers<Range> buffers;
  index_t n;
  int doublings;
  bool writes_spare;
};

template <class Fetch, class Less>
KILN_DETAIL_INLINE index_t split_pair(const run_pair& runs, index_t position, Fetch& fetch,
                                      Less& less) {
  return algorithm::split_merge(runs.first_length, runs.second_length, position - runs.first,
                                [&](index_t j, index_t i) -> bool {
                                  const auto later = fetch(true, runs.second + j),
                                             earlier = fetch(false, runs.first + i);
                                  return static_cast<bool>(less(later, earlier));
                                });
}

template <class Merges>
inline constexpr tile_shape merge_shape = gpu_policy::merge(sizeof(typename Merges::value_type));

template <class Merges, class Less>
struct split_merges {
  static constexpr tile_shape shape = {64, 1};

  KILN_DETAIL_INLINE void operator()() {
    constexpr int size = merge_shape<Merges>.size();
    if (const index_t tile = kiln::grid(); tile * size < merges.n)
      merges.read([&](auto fetch) {
        splits[tile] = algorithm::split_pair(merges.template pair_in<size>(tile * size),
                                             tile * size, fetch, less);
      });
  }

  Merges merges;
  Less less;
  index_t* splits;
};

/// Writes a block's `count` items, which are in the blocked order. No thread may still read
/// `staged`.
template <tile_shape Shape, class T, class Merges>
KILN_DETAIL_INLINE void write_tile(slots<T, Shape.items>& items, T* staged, int count,
                                   Merges& merges, index_t begin) {
  KILN_DETAIL_UNROLL
  for (int k = 0; k < Shape.items; ++k)
    staged[thread_in_block() * Shape.items + k] = items[k];
  const int offset = warp_in_block() * Shape.warp_items();
  merges.write([&](auto& out) {
    algorithm::unstage<Shape.items>(staged + offset, count - offset, out, begin + offset);
  });
}

template <class Merges, class Less>
struct merge_tiles {
  using T = typename Merges::value_type;
  static constexpr tile_shape shape = merge_shape<Merges>;

  KILN_DETAIL_INLINE void operator()() {
    KILN_DETAIL_SHARED static slots<T, shape.size() + merge_slack<shape.items>> staged;
    const index_t tile = block_idx().x, begin = tile * shape.size();
    const run_pair runs = merges.template pair_in<shape.size()>(begin);
    const int count = filled(runs.end() - begin, shape.size());
    const index_t a = splits[tile], b = begin - runs.first - a;
    const index_t a_end = begin + count == runs.end() ? runs.first_length : splits[tile + 1];
    // The bounds matter only if the comparison is no order.
    const int from_second =
        filled(count - filled(a_end - a, count), filled(runs.second_length - b, count));
    const int from_first = count - from_second;

    slots<T, shape.items> items;
    merges.read([&](auto fetch) {
      const int own = thread_in_block();
      const index_t first = runs.first + a + own, second = runs.second + b - from_first + own;
      const auto item = [&](int k) {
        const bool is_second = k * shape.threads >= from_first - own;
        return fetch(is_second, (is_second ? second : first) + k * shape.threads);
      };
      if (__builtin_expect(count == shape.size(), true)) {
        KILN_DETAIL_UNROLL
        for (int k = 0; k < shape.items; ++k)
          items[k] = item(k);
      } else {
        KILN_DETAIL_UNROLL
        for (int k = 0; k < shape.items; ++k)
          if (k * shape.threads < count - own)
            items[k] = item(k);
      }
    });
    KILN_DETAIL_UNROLL
    for (int k = 0; k < shape.items; ++k)
      staged[thread_in_block() + k * shape.threads] = items[k];
    kiln::syncthreads();
    algorithm::merge_staged(staged.data(), 0, from_first, count, thread_in_block() * shape.items,
                            items, less);
    kiln::syncthreads();
    algorithm::write_tile<shape>(items, staged.data(), count, merges, begin);
  }

  Merges merges;
  Less less;
  const index_t* splits;
};

/// Reads the caller's range, and writes where `pass` does.
template <class Range, class Less>
struct sort_tiles {
  using T = value_t<Range>;
  static constexpr tile_shape shape = merge_shape<merge_pass<Range>>;

  KILN_DETAIL_INLINE void operator()() {
    KILN_DETAIL_SHARED static slots<T, shape.size() + merge_slack<shape.items>> staged;
    const index_t begin = block_idx().x * shape.size();
    const int count = filled(pass.n - begin, shape.size()),
              offset = warp_in_block() * shape.warp_items();
    algorithm::stage<shape.items>(pass.buffers.own, begin + offset, pass.n, &staged[offset]);
    slots<T, shape.items> items;
    KILN_DETAIL_UNROLL
    for (int k = 0; k < shape.items; ++k)
      items[k] = staged[thread_in_block() * shape.items + k];
    algorithm::sort_items(items, staged.data(), thread_in_block(), count, less);
    algorithm::write_tile<shape>(items, staged.data(), count, pass, begin);
  }

  merge_pass<Range> pass;
  Less less;
};

template <class Merges, class Less>
struct merge_chunks {
  using T = typename Merges::value_type;

  void operator()(index_t chunk) {
    const index_t end = algorithm::at_most((chunk + 1) * cpu_policy::chunk, merges.n);
    merges.read([&](auto fetch) {
      merges.write([&](auto& out) {
        for (index_t position = chunk * cpu_policy::chunk; position < end;) {
          const run_pair runs = merges.template pair_in<cpu_policy::insertion_run>(position);
          const index_t taken = algorithm::split_pair(runs, position, fetch, less);
          const index_t stop = algorithm::at_most(runs.end(), end);
          const index_t a_end = runs.first + runs.first_length,
                        b_end = runs.second + runs.second_length;
          index_t a = runs.first + taken, b = runs.second + (position - runs.first - taken);
          for (; position < stop && a < a_end && b < b_end; ++position) {
            const T from_a = fetch(false, a), from_b = fetch(true, b);
            const bool takes_b = KILN_DETAIL_UNPREDICTABLE(static_cast<bool>(less(from_b, from_a)));
            algorithm::store(out, position, takes_b ? T(from_b) : T(from_a));
            a += !takes_b;
            b += takes_b;
          }
          for (; position < stop; ++position)
            algorithm::store(out, position, a < a_end ? fetch(false, a++) : fetch(true, b++));
        }
      });
    });
  }

  Merges merges;
  Less less;
};

/// Sorts short runs by insertion.
template <class Range, class Less>
struct sort_chunks {
  using T = value_t<Range>;

  void operator()(index_t chunk) {
    constexpr int width = cpu_policy::insertion_run;
    const index_t end = algorithm::at_most((chunk + 1) * cpu_policy::chunk, pass.n);
    for (index_t begin = chunk * cpu_policy::chunk; begin < end; begin += width) {
      const int count = filled(end - begin, width);
      slots<T, width> items;
      for (int k = 0; k < count; ++k) {
        const T item = algorithm::load(pass.buffers.own, begin + k);
        int place = k;
        for (; place > 0 && less(item, static_cast<const T&>(items[place - 1])); --place)
          items[place] = items[place - 1];
        items[place] = item;
      }
      pass.write([&](auto& out) {
        for (int k = 0; k < count; ++k)
          algorithm::store(out, begin + k, items[k]);
      });
    }
  }

  merge_pass<Range> pass;
  Less less;
};

template <class Merges>
index_t count_splits(index_t n) {
  return call::is_on_gpu() ? algorithm::count_parts(n, merge_shape<Merges>.size()) : 0;
}

template <class Merges, class Less>
void run_merges(const call& here, const Merges& merges, const Less& less, index_t* splits) {
  if (!here.is_on_gpu())
    return here.on_cpu(algorithm::count_chunks(merges.n), merge_chunks<Merges, Less>{merges, less});
  const index_t tiles = algorithm::count_splits<Merges>(merges.n);
  const split_merges<Merges, Less> search = {merges, less, splits};
  here.on_gpu(algorithm::count_parts(tiles, search.shape.size()), search);
  here.on_gpu(tiles, merge_tiles<Merges, Less>{merges, less, splits});
}

template <class T, class First, class Second, class Out, class Less>
void merge(call here, First first, Second second, Out out, const Less& less) {
  using merges = one_merge<T, First, Second, Out>;
  const index_t n = algorithm::length(first) + algorithm::length(second),
                tiles = algorithm::count_splits<merges>(n);
  here.keep_apart(here.writes("out", out, n), here.reads("first", first),
                  here.reads("second", second));
  if (n > 0 && here.reserve(call::room_for<index_t>(tiles)))
    algorithm::run_merges(here, merges{first, second, out, algorithm::length(first), n}, less,
                          here.take<index_t>(tiles));
}

template <class Range, class Less>
void merge_sort(call& here, Range range, const Less& less) {
  using T = value_t<Range>;
  const index_t n = algorithm::length(range), tiles = algorithm::count_splits<merge_pass<Range>>(n);
  const index_t run =
      here.is_on_gpu() ? merge_shape<merge_pass<Range>>.size() : cpu_policy::insertion_run;
  int passes = 0;
  while (run << passes < n)
    ++passes;
  const index_t spare = passes > 0 ? n : 0;
  if (!here.reserve(call::room_for<T>(spare) + call::room_for<index_t>(spare > 0 ? tiles : 0)))
    return;
  merge_pass<Range> pass = {{range, here.take<T>(spare)}, n, 0, passes % 2 != 0};
  index_t* const splits = here.take<index_t>(spare > 0 ? tiles : 0);
  if (here.is_on_gpu())
    here.on_gpu(tiles, sort_tiles<Range, Less>{pass, less});
  else
    here.on_cpu(algorithm::count_chunks(n), sort_chunks<Range, Less>{pass, less});
  for (; pass.doublings < passes; ++pass.doublings) {
    pass.writes_spare = !pass.writes_spare;
    algorithm::run_merges(here, pass, less, splits);
  }
}

} // namespace kiln::detail::algorithm
