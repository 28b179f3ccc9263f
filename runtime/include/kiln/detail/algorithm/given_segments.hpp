// The kernels of `segmented_reduce`.
#pragma once

#include <kiln/detail/algorithm/bounds.hpp>
#include <kiln/detail/algorithm/fold.hpp>
#include <kiln/detail/algorithm/segmented_tile.hpp>

namespace kiln::detail::algorithm {

/// Each offset is moved into [0, n].
template <class Offsets>
struct boundaries {
  KILN_DETAIL_INLINE index_t operator[](index_t position) {
    const auto offset = algorithm::load(offsets, position);
    return offset <= 0 ? 0
           : static_cast<std::uint64_t>(offset) < static_cast<std::uint64_t>(n)
               ? static_cast<index_t>(offset)
               : n;
  }

  /// The first that is `position` or more. It never falls as `position` grows, even if they do.
  KILN_DETAIL_INLINE index_t first_from(index_t position) {
    return algorithm::first_failing(index_t{0}, algorithm::length(offsets),
                                    [&](index_t each) { return (*this)[each] < position; });
  }

  Offsets offsets;
  index_t n;
};

template <class Offsets>
struct find_boundaries {
  static constexpr tile_shape shape = {64, 1};
  KILN_DETAIL_INLINE void operator()() {
    if (const index_t tile = kiln::grid(); tile <= tiles)
      of_tiles[tile] = bounds.first_from(tile * tile_size);
  }

  boundaries<Offsets> bounds;
  index_t tile_size;
  index_t tiles;
  index_t* of_tiles;
};

template <class T, class In, class Offsets, class Out, class Op>
struct given_segments {
  using total_type = T;

  T fold(T sum, index_t begin, index_t end) {
    for (index_t i = begin; i < end; ++i)
      sum = algorithm::combine(op.op, sum, static_cast<T>(algorithm::load(in, i)));
    return sum;
  }

  open_segment<T, bool> total(index_t begin, index_t end) {
    const index_t next = bounds.first_from(end);
    const index_t head = next > 0 ? algorithm::at_most(bounds[next - 1], end - 1) : -1;
    const index_t from = head > begin ? head : begin;
    return {fold(static_cast<T>(algorithm::load(in, from)), from + 1, end), head >= begin};
  }

  void finish(index_t begin, index_t end, maybe<open_segment<T, bool>> before) {
    const index_t first = bounds.first_from(begin), last = bounds.first_from(end);
    for (index_t each = first > 0 ? first : 1; each < last; ++each) {
      const index_t from = bounds[each - 1];
      const T start = from < begin ? algorithm::combine(op.op, init, before.value[0].total) : init;
      algorithm::store(
          out, each - 1,
          fold(start, from < begin ? begin : from, algorithm::at_most(bounds[each], end)));
    }
  }

  In in;
  boundaries<Offsets> bounds;
  Out out;
  T init;
  join_segments<Op> op;
};

template <class Segments>
struct reduce_segments {
  using T = typename Segments::total_type;
  static constexpr tile_shape shape = gpu_policy::segments(sizeof(T));
  using tile_type = segmented_tile<T, bool, shape>;

  KILN_DETAIL_INLINE void operator()() {
    KILN_DETAIL_SHARED static tile_type shared;
    for (int word = thread_in_block(); word < tile_type::words; word += shape.threads)
      if (thread_in_block() < shape.threads)
        shared.heads[word] = 0;
    const index_t tile = earlier.start(1);
    if (tile < 0)
      return;
    const index_t n = work.bounds.n, begin = tile * shape.size();
    const index_t first = first_boundaries[tile] + thread_in_block(),
                  last = first_boundaries[tile + 1];
    const int count = filled(n + 1 - begin, shape.size()),
              offset = warp_in_block() * shape.warp_items();
    algorithm::stage<shape.items>(work.in, begin + offset, n, &shared.values[offset]);

    const auto place_of = [&](index_t position) { return filled(position - begin, count - 1); };
    const auto mark = [&](int place) { atomic::or_(shared.heads[place >> 5], 1U << (place & 31)); };
    if (thread_in_block() == 0 && tile == 0)
      mark(0);
    if (thread_in_block() == 0 && begin + count > n)
      mark(count - 1);
    KILN_DETAIL_NO_UNROLL
    for (index_t each = first; each < last; each += shape.threads)
      mark(place_of(work.bounds[each]));
    kiln::syncthreads();
    shared.scan(earlier, tile, count, work.op);
    kiln::syncthreads();

    KILN_DETAIL_NO_UNROLL
    for (index_t each = first > 0 ? first : shape.threads; each < last; each += shape.threads) {
      const index_t from = work.bounds[each - 1], to = work.bounds[each];
      algorithm::store(work.out, each - 1,
                       from < to
                           ? algorithm::combine(work.op.op, work.init, shared.values[place_of(to)])
                           : work.init);
    }
  }

  Segments work;
  const index_t* first_boundaries;
  segment_chain<T, bool, shape> earlier;
};

/// For a short input, on which the three kernels of the other way would mostly wait to start. A
/// warp takes each segment, but all the warps of its block share a long one.
template <class Segments>
struct fold_segments {
  using T = typename Segments::total_type;
  static constexpr tile_shape shape = gpu_policy::short_segments(sizeof(T));

  KILN_DETAIL_INLINE void operator()() {
    KILN_DETAIL_SHARED static slots<T, shape.size()> staged;
    KILN_DETAIL_SHARED static slots<maybe<T>, shape.warps()> shares;
    const int warp = warp_in_block();
    const index_t first = block_idx().x * shape.warps(), segments = algorithm::length(work.out);
    const index_t offset =
        work.bounds[algorithm::at_most(first + filled(lane_in_warp(), shape.warps()), segments)];
    const index_t next = kiln::shfl_down_sync(full_mask, offset, 1);
    const std::uint32_t long_ones = kiln::ballot_sync(full_mask, next - offset > shape.size());

    // The first round is for the short ones.
    KILN_DETAIL_NO_UNROLL
    for (std::uint32_t left = long_ones << 1 | 1; left != 0; left &= left - 1) {
      const bool is_shared = (left & 1) == 0;
      const int own = is_shared ? __builtin_ctz(left) - 1 : warp;
      const bool is_due = (is_shared || (long_ones >> warp & 1) == 0) && first + own < segments;
      index_t begin = kiln::shfl_sync(full_mask, offset, own),
              end = kiln::shfl_sync(full_mask, next, own);
      if (is_shared) {
        const index_t share = algorithm::count_parts(end - begin, shape.warps());
        begin += warp * share;
        end = algorithm::at_most(begin + share, end);
      }
      maybe<T> total = algorithm::fold_in_warp<T, shape.items>(work.in, begin, is_due ? end : begin,
                                                               &staged[warp * shape.warp_items()],
                                                               convert_to<T>(), work.op.op);
      if (is_shared)
        total = algorithm::fold_warps<shape.warps()>(total, shares.data(), work.op.op);
      if (is_due && (is_shared ? thread_in_block() : lane_in_warp()) == 0)
        algorithm::store(work.out, first + own,
                         total.is_present
                             ? algorithm::combine(work.op.op, work.init, total.value[0])
                             : work.init);
    }
  }

  Segments work;
};

template <class T, class In, class Offsets, class Out, class Op>
void segmented_reduce(call here, In in, Offsets offsets, Out out, const T& init, const Op& op) {
  const index_t n = algorithm::length(in), segments = algorithm::length(out);
  here.need("offsets", algorithm::length(offsets), length_rule::exactly, segments + 1);
  here.keep_apart(here.writes("out", out, segments), here.reads("in", in),
                  here.reads("offsets", offsets));
  if (segments == 0)
    return;
  const given_segments<T, In, Offsets, Out, Op> work = {in, {offsets, n}, out, init, {op}};
  if (!here.is_on_gpu())
    return algorithm::scan_on_cpu<open_segment<T, bool>>(here, n + 1, work);

  if (n <= gpu_policy::short_input && segments * gpu_policy::least_mean_segment <= n &&
      n <= segments * gpu_policy::most_mean_segment) {
    using step = fold_segments<given_segments<T, In, Offsets, Out, Op>>;
    if (here.reserve(0))
      here.on_gpu(algorithm::count_parts(segments, step::shape.warps()), step{work});
    return;
  }
  using step = reduce_segments<given_segments<T, In, Offsets, Out, Op>>;
  const index_t tiles = algorithm::count_parts(n + 1, step::shape.size());
  if (!here.reserve(call::room_for<index_t>(tiles + 1) + decltype(step::earlier)::room(tiles)))
    return;
  const find_boundaries<Offsets> search = {work.bounds, step::shape.size(), tiles,
                                           here.take<index_t>(tiles + 1)};
  here.on_gpu(algorithm::count_parts(tiles + 1, search.shape.size()), search);
  here.on_gpu(tiles, step{work, search.of_tiles, {here, tiles}});
}

} // namespace kiln::detail::algorithm
