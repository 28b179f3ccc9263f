// The kernels of `copy_if`, `unique_copy` and `partition_copy`.
#pragma once

#include <kiln/bits.hpp>
#include <kiln/detail/algorithm/chained.hpp>
#include <kiln/detail/algorithm/outputs.hpp>

namespace kiln::detail::algorithm {

/// In place of a predicate, keeps the elements that differ from the one before.
struct first_of_run {};

/// For each striped item, calls `note(k, differs)`: whether it differs from the element before it.
/// It is true for the first of all, and means nothing from `end` on.
template <class Range, class T, int Items, class Note>
KILN_DETAIL_INLINE void find_runs(Range& range, index_t begin, index_t end, slots<T, Items>& items,
                                  Note note) {
  const int lane = lane_in_warp();
  T carried = begin > 0 && begin < end ? algorithm::load(range, begin - 1) : items[0];
  KILN_DETAIL_UNROLL
  for (int k = 0; k < Items; ++k) {
    const T item = items[k];
    const T before = kiln::shfl_sync(full_mask, lane == warp_size - 1 ? carried : item, lane - 1);
    note(k, (k == 0 && begin + lane == 0) || !(before == item));
    carried = item;
  }
}

template <class In, class Kept, class Others, class Predicate>
struct selection {
  using T = value_t<In>;
  static constexpr bool finds_runs = std::is_same_v<Predicate, first_of_run>;

  bool keeps(index_t i, const T& item) {
    if constexpr (finds_runs)
      return i == 0 || !(algorithm::load(in, i - 1) == item);
    else
      return static_cast<bool>(algorithm::apply(predicate, item));
  }

  index_t total(index_t begin, index_t end) {
    index_t count = 0;
    for (index_t i = begin; i < end; ++i)
      count += keeps(i, algorithm::load(in, i));
    return count;
  }

  void finish(index_t begin, index_t end, maybe<index_t> before) {
    // Every element goes to a buffer, and its flag decides where the next goes, without a branch.
    constexpr int batch = sizeof(T) <= 16 ? 512 : 16;
    slots<T, batch> sides[2];
    index_t position = before.value[0];
    for (; begin < end; begin += batch) {
      const int count = filled(end - begin, batch);
      int taken = 0;
      for (int k = 0; k < count; ++k) {
        const T item = algorithm::load(in, begin + k);
        sides[0][taken] = item;
        if constexpr (!std::is_same_v<Others, nowhere>)
          sides[1][k - taken] = item;
        taken += keeps(begin + k, item);
      }
      for (int k = 0; k < taken; ++k)
        kept.put(position + k, sides[0][k]);
      for (int k = 0; k < count - taken; ++k)
        others.put(begin - position + k, sides[1][k]);
      position += taken;
    }
    if (end == n)
      *result = position;
  }

  In in;
  bounded<Kept> kept;
  bounded<Others> others;
  Predicate predicate;
  index_t n;
  index_t* result;
  plus op = {};
};

/// Elements stay striped: a vote of the warp gives each its place, and neighbours store together.
template <class Selection>
struct select_tiles {
  using T = typename Selection::T;
  static constexpr tile_shape shape = gpu_policy::select(sizeof(T));

  KILN_DETAIL_INLINE void operator()() {
    const index_t tile = earlier.start();
    if (tile < 0)
      return;
    const int lane = lane_in_warp();
    const index_t begin = tile * shape.size() + warp_in_block() * shape.warp_items();
    const int in_warp = filled(work.n - begin, shape.warp_items());
    slots<T, shape.items> items;
    algorithm::load_striped<warp_size>(work.in, begin + lane, work.n, items);

    std::uint32_t flags = 0;
    if constexpr (Selection::finds_runs) {
      algorithm::find_runs(work.in, begin, work.n, items,
                           [&](int k, bool differs) { flags |= std::uint32_t{differs} << k; });
    } else if (begin < work.n) {
      KILN_DETAIL_UNROLL
      for (int k = 0; k < shape.items; ++k)
        flags |= std::uint32_t{work.keeps(0, items[k])} << k;
    }
    flags &= (1U << striped_items(in_warp)) - 1;
    const index_t own = kiln::popc(flags);
    const index_t before = earlier.total_before(tile, own, shape.threads, work.op).value[0];
    if (thread_in_block() == shape.threads - 1 && (tile + 1) * shape.size() >= work.n)
      *work.result = before + own;

    const index_t first = kiln::shfl_sync(full_mask, before, 0);
    auto kept = work.kept.from(first);
    auto others = work.others.from(begin - first);
    int taken = 0;
    KILN_DETAIL_UNROLL
    for (int k = 0; k < shape.items; ++k) {
      const bool is_kept = (flags >> k & 1) != 0;
      const std::uint32_t lanes = kiln::ballot_sync(full_mask, is_kept);
      const int rank = taken + kiln::popc(lanes & lanemask_lt());
      if (is_kept)
        kept.put(rank, items[k]);
      else if (k * warp_size < in_warp - lane)
        others.put(k * warp_size + lane - rank, items[k]);
      taken += kiln::popc(lanes);
    }
  }

  Selection work;
  chain<index_t, shape.threads, count_bytes> earlier;
};

/// Without a `count` to leave on the device, it waits and returns that.
template <class Count, class In, class Kept, class Others, class Predicate>
index_t select(const char* name, const workspace& where, Count count, In in, Kept kept,
               Others others, const Predicate& predicate) {
  constexpr bool has_others = !std::is_same_v<Others, nowhere>;
  constexpr const char* kept_name = has_others ? "out_true" : "out";
  const call here(name, where);
  const auto source = here.reads("in", in);
  const index_t n = source.count;
  const auto first = here.writes(kept_name, kept, algorithm::room_in<Count>(kept, n));
  here.keep_apart(first, source);
  index_t others_room = n;
  if constexpr (has_others) {
    others_room = algorithm::room_in<Count>(others, n);
    here.keep_apart(here.writes("out_false", others, others_room), source, first);
  }

  const auto run = [&](flat_view<index_t> result, bool writes) {
    using work = selection<In, Kept, Others, Predicate>;
    call pass(name, where);
    algorithm::run_chained<select_tiles<work>, index_t>(pass, n,
                                                        work{in,
                                                             {kept, writes ? first.count : 0},
                                                             {others, writes ? others_room : 0},
                                                             predicate,
                                                             n,
                                                             result.data()});
  };
  if constexpr (std::is_same_v<Count, nowhere>) {
    return algorithm::count_and_wait(
        here, first.count < n || others_room < n, run, [&](index_t found) {
          here.need(kept_name, first.count, length_rule::at_least, found);
          here.need("out_false", others_room, length_rule::at_least, n - found);
        });
  } else {
    const auto result = here.writes("count", count, 1);
    here.keep_apart(result, source, first);
    if constexpr (has_others)
      here.keep_apart(result, here.reads("out_false", others));
    run({count.data(), 1}, true);
    return 0;
  }
}

} // namespace kiln::detail::algorithm
