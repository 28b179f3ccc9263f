// The kernels of `reduce_by_key` and `segmented_reduce`.
//
// Both are one scan that starts afresh at each *head*, so segments of very different lengths cost
// nothing extra. A segment's total is what the scan has reached just before the next head. The
// position after the last element counts as a head too.
#pragma once

#include <kiln/detail/algorithm/bounds.hpp>
#include <kiln/detail/algorithm/select.hpp>

namespace kiln::detail::algorithm {

/// Of consecutive elements: how many are heads, and their total from the last head on.
template <class T>
struct open_segment {
  index_t heads;
  T total;
};

template <class Op>
struct join_segments {
  template <class T>
  KILN_DETAIL_INLINE open_segment<T> operator()(const open_segment<T>& a,
                                                const open_segment<T>& b) {
    return {a.heads + b.heads, b.heads != 0 ? b.total : algorithm::combine(op, a.total, b.total)};
  }

  Op op;
};

/// A tile's values, and a bit for each that says whether it is a head.
template <class T, tile_shape Shape>
struct segmented_tile {
  static constexpr int words = Shape.size() / warp_size;

  /// Replaces each of the first `count` values by the total of its segment before it. Returns the
  /// number of heads before this thread's.
  template <class Op>
  KILN_DETAIL_INLINE index_t scan(const chain<open_segment<T>, Shape.threads>& earlier,
                                  index_t tile, int count, join_segments<Op>& join) {
    const int first = thread_in_block() * Shape.items, left = count - first;
    std::uint32_t flags = flags_from(first);
    const auto add = [&](T& total, int k, const T& item) {
      total = (flags >> k & 1) != 0 ? item : algorithm::combine(join.op, total, item);
    };

    T total = values[first];
    algorithm::for_items<1, Shape.items>(left, [&](int k) { add(total, k, T(values[first + k])); });
    const int valid = (count + Shape.items - 1) / Shape.items;
    const open_segment<T> before =
        earlier.total_before(tile, {kiln::popc(flags), total}, valid, join).value[0];
    total = before.total;
    flags = flags_from(first); // or the compiler would keep a register for each
    algorithm::for_items<0, Shape.items>(left, [&](int k) {
      const T item = values[first + k];
      values[first + k] = total;
      add(total, k, item);
    });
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

  open_segment<T> total(index_t begin, index_t end) {
    index_t heads = 0, last = end - 1;
    for (index_t i = begin; i < end; ++i)
      heads += is_head(i);
    while (last > begin && !is_head(last))
      --last;
    T sum = value(last);
    while (++last < end)
      sum = algorithm::combine(op.op, sum, value(last));
    return {heads, sum};
  }

  void finish(index_t begin, index_t end, maybe<open_segment<T>> before) {
    auto [heads, sum] = before.value[0];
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
  static constexpr tile_shape shape = gpu_policy::runs(sizeof(Key) + sizeof(T));

  KILN_DETAIL_INLINE void operator()() {
    KILN_DETAIL_SHARED static segmented_tile<T, shape> shared;
    const index_t tile = earlier.start();
    if (tile < 0)
      return;
    const int lane = lane_in_warp(), offset = warp_in_block() * shape.warp_items();
    const index_t begin = tile * shape.size() + offset;
    slots<Key, shape.items> keys;
    algorithm::load_striped<warp_size>(work.keys, begin + lane, work.n, keys);
    algorithm::stage<shape.items>(work.values, begin, work.n, &shared.values[offset]);
    std::uint32_t* const heads = shared.heads + offset / warp_size;
    algorithm::find_runs(work.keys, begin, work.n, keys, [&](int k, bool differs) {
      const std::uint32_t lanes = kiln::ballot_sync(full_mask, differs);
      if (lane == 0)
        heads[k] = lanes;
    });
    kiln::syncwarp();
    const index_t first = kiln::shfl_sync(
        full_mask,
        shared.scan(earlier, tile, filled(work.n + 1 - tile * shape.size(), shape.size()), work.op),
        0);
    kiln::syncwarp();

    // A head starts one run, and ends the one before.
    const int last = filled(work.n + 1 - begin, shape.warp_items() + 1) - 1 - lane;
    auto to_keys = work.out_keys.from(first);
    auto to_values = work.out_values.from(first - 1);
    int taken = 0;
    KILN_DETAIL_UNROLL
    for (int k = 0; k < shape.items; ++k) {
      const std::uint32_t lanes = heads[k];
      const int rank = taken + kiln::popc(lanes & lanemask_lt());
      const bool is_head = (lanes >> lane & 1) != 0;
      if (is_head && k * warp_size <= last)
        to_values.put(rank, shared.values[offset + k * warp_size + lane]);
      if (is_head && k * warp_size < last)
        to_keys.put(rank, keys[k]);
      taken += kiln::popc(lanes);
    }
    // All the positions from the end on are heads.
    if (const index_t beyond = begin + shape.warp_items() - work.n;
        lane == 0 && beyond > 0 && begin <= work.n)
      *work.result = first + taken - beyond;
  }

  Runs work;
  chain<open_segment<T>, shape.threads> earlier;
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
    algorithm::run_chained<reduce_runs<work>, open_segment<T>>(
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

  open_segment<T> total(index_t begin, index_t end) {
    const index_t next = bounds.first_from(end);
    const index_t head = next > 0 ? algorithm::at_most(bounds[next - 1], end - 1) : -1;
    const index_t from = head > begin ? head : begin;
    return {head >= begin, fold(static_cast<T>(algorithm::load(in, from)), from + 1, end)};
  }

  void finish(index_t begin, index_t end, maybe<open_segment<T>> before) {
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
  using tile_type = segmented_tile<T, shape>;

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
  chain<open_segment<T>, shape.threads> earlier;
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
    return algorithm::scan_on_cpu<open_segment<T>>(here, n + 1, work);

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
