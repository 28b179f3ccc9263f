// The kernels of `inclusive_scan` and `exclusive_scan`.
#pragma once

#include <kiln/detail/algorithm/chained.hpp>

namespace kiln::detail::algorithm {

/// Moves `running` past `item`, and returns the result at that place.
template <bool IsExclusive, class T, class Op>
KILN_DETAIL_INLINE T advance(T& running, const T& item, Op& op) {
  const T before = running;
  running = algorithm::combine(op, before, item);
  return IsExclusive ? before : running;
}

template <bool IsExclusive, class T, class In, class Out, class Op>
struct scan_work {
  T item(index_t i) { return static_cast<T>(algorithm::load(in, i)); }

  T total(index_t begin, index_t end) {
    T running = item(begin);
    for (index_t i = begin + 1; i < end; ++i)
      running = algorithm::combine(op, running, item(i));
    return running;
  }

  void finish(index_t begin, index_t end, maybe<T> before) {
    T running = before.is_present ? before.value[0] : item(begin);
    if (!before.is_present)
      algorithm::store(out, begin++, running);
    for (index_t i = begin; i < end; ++i)
      algorithm::store(out, i, algorithm::advance<IsExclusive>(running, item(i), op));
  }

  In in;
  Out out;
  Op op;
  maybe<T> first;
  index_t n;
};

template <bool IsExclusive, class T, class Work>
struct scan_tiles {
  static constexpr tile_shape shape = gpu_policy::scan(sizeof(T));

  KILN_DETAIL_INLINE void operator()() {
    KILN_DETAIL_SHARED static slots<T, shape.size()> shared;
    const index_t tile = earlier.start();
    if (tile < 0)
      return;
    const int in_tile = filled(work.n - tile * shape.size(), shape.size());
    const int offset = warp_in_block() * shape.warp_items();
    const index_t begin = tile * shape.size() + offset;
    algorithm::stage<shape.items>(work.in, begin, work.n, &shared[offset]);

    T* const own = &shared[thread_in_block() * shape.items];
    const int count = in_tile - thread_in_block() * shape.items;
    T total = own[0];
    algorithm::for_items<1, shape.items>(
        count, [&](int k) { total = algorithm::combine(work.op, total, own[k]); });
    maybe<T> before = earlier.total_before(tile, total, (in_tile + shape.items - 1) / shape.items,
                                           work.op, work.first);

    T running = before.value[0];
    if (count > 0)
      own[0] = IsExclusive ? algorithm::advance<true>(running, T(own[0]), work.op)
                           : running = before.then(own[0], work.op);
    algorithm::for_items<1, shape.items>(
        count, [&](int k) { own[k] = algorithm::advance<IsExclusive>(running, own[k], work.op); });
    algorithm::unstage<shape.items>(&shared[offset], in_tile - offset, work.out, begin);
  }

  Work work;
  chain<T, shape.threads> earlier;
};

template <bool IsExclusive, class T, class In, class Out, class Op>
void scan(call here, In in, Out out, const maybe<T>& first, const Op& op) {
  const index_t n = algorithm::length(in);
  here.allow_in_place(here.writes("out", out, n), here.reads("in", in));
  if (n == 0)
    return;
  using work = scan_work<IsExclusive, T, In, Out, Op>;
  algorithm::run_chained<scan_tiles<IsExclusive, T, work>, T>(here, n, work{in, out, op, first, n},
                                                              first);
}

} // namespace kiln::detail::algorithm
