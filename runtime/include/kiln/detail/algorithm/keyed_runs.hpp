// The kernels of `reduce_by_key`.
#pragma once

#include <kiln/collectives.hpp>
#include <kiln/detail/algorithm/segmented_tile.hpp>
#include <kiln/detail/algorithm/select.hpp>

namespace kiln::detail::algorithm {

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
  const call here(name, where);
  const auto from_keys = here.reads("keys", keys);
  const auto from_values = here.reads("values", values);
  const index_t n = from_keys.count;
  here.need("values", from_values.count, length_rule::exactly, n);
  const auto to_keys = here.writes("out_keys", out_keys, algorithm::room_in<Count>(out_keys, n));
  const auto to_values =
      here.writes("out_values", out_values, algorithm::room_in<Count>(out_values, n));
  here.keep_apart(to_keys, from_keys, from_values);
  here.keep_apart(to_values, from_keys, from_values, to_keys);

  const auto run = [&](flat_view<index_t> result, bool writes) {
    using work = keyed_runs<T, Keys, Values, OutKeys, OutValues, Op>;
    call pass(name, where);
    algorithm::run_chained<reduce_runs<work>, open_segment<T, index_t>>(
        pass, n + 1,
        work{keys,
             values,
             {out_keys, writes ? to_keys.count : 0},
             {out_values, writes ? to_values.count : 0},
             {op},
             n,
             result.data()});
  };
  if constexpr (std::is_same_v<Count, nowhere>) {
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

} // namespace kiln::detail::algorithm
