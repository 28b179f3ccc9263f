// The kernels of `reduce_by_key` and `segmented_reduce`.
//
// Both are one scan that starts afresh at each *head*, so segments of very different lengths cost
// nothing extra. A segment's total is what the scan has reached just before the next head. The
// position after the last element counts as a head too.
#pragma once

#include <kiln/collectives.hpp>
#include <kiln/detail/algorithm/bounds.hpp>
#include <kiln/detail/algorithm/fold.hpp>
#include <kiln/detail/algorithm/select.hpp>

namespace kiln::detail::algorithm {

/// Of consecutive elements: their total from the last head on, and how many are heads, or whether
/// any is.
template <class T, class Heads>
struct open_segment {
  static constexpr std::size_t bytes =
      sizeof(T) + (sizeof(Heads) < count_bytes ? sizeof(Heads) : count_bytes);

  using unaligned [[gnu::aligned(1)]] = Heads;

  T total;
  unaligned heads;
};

template <class T, class Heads, tile_shape Shape>
using segment_chain = chain<open_segment<T, Heads>, Shape.threads, open_segment<T, Heads>::bytes>;

template <class Op>
struct join_segments {
  template <class T, class Heads>
  KILN_DETAIL_INLINE open_segment<T, Heads> operator()(const open_segment<T, Heads>& a,
                                                       const open_segment<T, Heads>& b) {
    return {b.heads != 0 ? b.total : algorithm::combine(op, a.total, b.total),
            static_cast<Heads>(a.heads + b.heads)};
  }

  Op op;
};

/// A tile's values, and a bit for each that says whether it is a head.
template <class T, class Heads, tile_shape Shape>
struct segmented_tile {
  static constexpr int words = Shape.size() / warp_size;

  /// Replaces each head among the first `count` values by the total of the segment before it.
  /// Returns the heads before this thread's.
  template <class Op>
  KILN_DETAIL_INLINE Heads scan(const segment_chain<T, Heads, Shape>& earlier, index_t tile,
                                int count, join_segments<Op>& join) {
    using carried = open_segment<T, Heads>;
    static_assert(sizeof(carried) < sizeof(T) + sizeof(Heads) + alignof(T));
    const int first = thread_in_block() * Shape.items,
              valid = (count + Shape.items - 1) / Shape.items;
    const std::uint32_t flags = flags_from(first);
    T total = values[first];
    algorithm::for_items<1, Shape.items>(count - first, [&](int k) {
      const T item = values[first + k];
      const bool is_head = (flags >> k & 1) != 0;
      if (is_head)
        values[first + k] = total;
      total = is_head ? item : algorithm::combine(join.op, total, item);
    });
    maybe<carried> found =
        earlier.total_before(tile, {total, static_cast<Heads>(kiln::popc(flags))}, valid, join);
    const carried before = found.value[0];
    // Only a thread's first head ends a segment that began earlier.
    if (const int k = kiln::ffs(flags) - 1; k >= 0 && k < count - first && found.is_present)
      values[first + k] =
          k == 0 ? before.total : algorithm::combine(join.op, before.total, values[first + k]);
    return before.heads;
  }

  KILN_DETAIL_INLINE std::uint32_t flags_from(int first) const {
    // The next word may be another warp's, so it is read only if this thread has bits in it.
    const std::uint64_t both =
        heads[first >> 5] | std::uint64_t{heads[(first + Shape.items - 1) >> 5]} << 32;
    return static_cast<std::uint32_t>(both >> (first & 31)) & ((1U << Shape.items) - 1);
  }

  slots<T, Shape.size()> values;
  std::uint32_t heads[words];
};

template <class T, class Keys, class Values, class OutKeys, class OutValues, class Op>
struct keyed_runs {
  using key_type = value_t<Keys>;
  using total_type = T;

  bool is_head(index_t i) {
    return i == 0 || i == n || !(algorithm::load(keys, i - 1) == algorithm::load(keys, i));
  }
  T value(index_t i) { return static_cast<T>(algorithm::load(values, i)); }

  open_segment<T, index_t> total(index_t begin, index_t end) {
    index_t heads = 0, last = end - 1;
    for (index_t i = begin; i < end; ++i)
      heads += is_head(i);
    while (last > begin && !is_head(last))
      --last;
    T sum = value(last);
    while (++last < end)
      sum = algorithm::combine(op.op, sum, value(last));
    return {sum, heads};
  }

  void finish(index_t begin, index_t end, maybe<open_segment<T, index_t>> before) {
    T sum = before.value[0].total;
    index_t heads = before.value[0].heads;
    for (index_t i = begin; i < end; ++i) {
      if (!is_head(i)) {
        sum = algorithm::combine(op.op, sum, value(i));
        continue;
      }
      out_values.put(heads - 1, sum);
      if (i == n) {
        *result = heads;
        break;
      }
      out_keys.put(heads++, algorithm::load(keys, i));
      sum = value(i);
    }
  }

  Keys keys;
  Values values;
  bounded<OutKeys> out_keys;
  bounded<OutValues> out_values;
  join_segments<Op> op;
  index_t n;
  index_t* result;
};

template <class Runs>
struct reduce_runs {
  using Key = typename Runs::key_type;
  using T = typename Runs::total_type;
  static constexpr tile_shape shape =
      gpu_policy::runs(sizeof(Key) > sizeof(T) ? sizeof(Key) : sizeof(T));

  KILN_DETAIL_INLINE void operator()() {
    KILN_DETAIL_SHARED static segmented_tile<T, index_t, shape> shared;
    KILN_DETAIL_SHARED static std::uint16_t places_of_heads[shape.size()];
    const index_t tile = earlier.start();
    if (tile < 0)
      return;
    const int lane = lane_in_warp(), offset = warp_in_block() * shape.warp_items();
    const index_t begin = tile * shape.size();
    const int count = filled(work.n + 1 - begin, shape.size());
    slots<Key, shape.items> keys;
    algorithm::load_striped<warp_size>(work.keys, begin + offset + lane, work.n, keys);
    algorithm::stage<shape.items>(work.values, begin + offset, work.n, &shared.values[offset]);
    std::uint32_t row = 0;
    algorithm::find_runs(work.keys, begin + offset, work.n, keys, [&](int k, bool differs) {
      const std::uint32_t lanes = kiln::ballot_sync(full_mask, differs);
      row = lane == k ? lanes : row;
    });
    if (const index_t to_end = work.n - (begin + offset + lane * warp_size); to_end < warp_size)
      row = to_end < 0 ? 0 : (row & ((1U << to_end) - 1)) | 1U << to_end;
    if (lane < shape.items)
      shared.heads[offset / warp_size + lane] = row;
    kiln::syncwarp();
    const index_t before = shared.scan(earlier, tile, count, work.op);

    // With a list of its heads, a warp's work is in proportion to them, and neighbours store
    // together.
    const index_t first = kiln::shfl_sync(full_mask, before, 0);
    const int own = thread_in_block() * shape.items;
    int rank = filled(before - first, shape.warp_items()), listed = 0;
    KILN_DETAIL_NO_UNROLL
    for (std::uint32_t left = shared.flags_from(own); left != 0 && rank < shape.warp_items();
         left &= left - 1, ++listed)
      places_of_heads[offset + rank++] = static_cast<std::uint16_t>(own + __builtin_ctz(left));
    listed = kiln::warp_reduce(listed, plus());
    kiln::syncwarp();
    KILN_DETAIL_NO_UNROLL
    for (int k = lane; k < listed; k += warp_size) {
      const int place = filled(places_of_heads[offset + k], count - 1);
      work.out_values.put(first + k - 1, shared.values[place]);
      if (begin + place < work.n)
        work.out_keys.put(first + k, algorithm::load(work.keys, begin + place));
      else
        *work.result = first + k;
    }
  }

  Runs work;
  segment_chain<T, index_t, shape> earlier;
};

/// Without a `count` to leave on the device, it waits and returns that.
template <class T, class Count, class Keys, class Values, class OutKeys, class OutValues, class Op>
index_t reduce_by_key(const char* name, const workspace& where, Count count, Keys keys,
                      Values values, OutKeys out_keys, OutValues out_values, const Op& op) {
  constexpr bool waits = std::is_same_v<Count, nowhere>;
  const call here(name, where);
  const auto from_keys = here.reads("keys", keys);
  const auto from_values = here.reads("values", values);
  const index_t n = from_keys.count;
  here.need("values", from_values.count, length_rule::exactly, n);
  const auto to_keys = here.writes("out_keys", out_keys,
                                   waits ? algorithm::at_most(algorithm::length(out_keys), n) : n);
  const auto to_values = here.writes(
      "out_values", out_values, waits ? algorithm::at_most(algorithm::length(out_values), n) : n);
  here.keep_apart(to_keys, from_keys, from_values);
  here.keep_apart(to_values, from_keys, from_values, to_keys);

  const auto run = [&](flat_view<index_t> result, bool writes) {
    using work = keyed_runs<T, Keys, Values, OutKeys, OutValues, Op>;
    algorithm::run_chained<reduce_runs<work>, open_segment<T, index_t>>(
        {name, where}, n + 1,
        work{keys,
             values,
             {out_keys, writes ? to_keys.count : 0},
             {out_values, writes ? to_values.count : 0},
             {op},
             n,
             result.data()});
  };
  if constexpr (waits) {
    return algorithm::count_and_wait(
        here, to_keys.count < n || to_values.count < n, run, [&](index_t found) {
          here.need("out_keys", to_keys.count, length_rule::at_least, found);
          here.need("out_values", to_values.count, length_rule::at_least, found);
        });
  } else {
    here.keep_apart(here.writes("count", count, 1), from_keys, from_values, to_keys, to_values);
    run({count.data(), 1}, true);
    return 0;
  }
}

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
