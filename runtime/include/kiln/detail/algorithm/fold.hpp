// The kernels that reduce a range to one value: first each part of it, and then the parts' totals.
// The parts depend only on the length and the element's size, so every run gives the same bits.
#pragma once

#include <kiln/detail/algorithm/chunks.hpp>

namespace kiln::detail::algorithm {

// A `Lift` makes the value to combine from an element and its index. A `Sink` takes a part's index
// and its total, if it has elements.

template <class T>
struct convert_to {
  template <class Element>
  KILN_DETAIL_INLINE T operator()(const Element& element, index_t /*position*/) const {
    return static_cast<T>(element);
  }
};

template <class T>
struct keep_partial {
  template <class Op>
  KILN_DETAIL_INLINE void operator()(index_t part, maybe<T> total, Op& /*op*/) const {
    partials[part] = total.value[0];
  }

  T* partials;
};

template <class T, class In, class Lift, class Op, class Sink>
struct fold_tiles {
  using Element = value_t<In>;
  static constexpr tile_shape shape = gpu_policy::fold(sizeof(Element));

  /// Each warp takes consecutive elements, and waits for no other until the end.
  KILN_DETAIL_INLINE void operator()() {
    KILN_DETAIL_SHARED static slots<Element, shape.size()> shared;
    KILN_DETAIL_SHARED static slots<T, shape.warps()> of_warps;
    const index_t share = part / shape.warps(), first = block_idx().x * part;
    const index_t start = first + warp_in_block() * share,
                  end = algorithm::at_most(start + share, n);
    const int lane = lane_in_warp(), own = thread_in_block() * shape.items;
    maybe<T> total;
    KILN_DETAIL_NO_UNROLL
    for (index_t begin = start; begin < end; begin += shape.warp_items()) {
      algorithm::stage<shape.items>(in, begin, n, &shared[warp_in_block() * shape.warp_items()]);
      const int count = filled(end - begin, shape.warp_items()), left = count - lane * shape.items;
      const index_t position = begin + lane * shape.items;
      T sum = lift(shared[own], position);
      algorithm::for_items<1, shape.items>(left, [&](int k) {
        sum = algorithm::combine(op, sum, lift(shared[own + k], position + k));
      });
      sum = kiln::shfl_sync(full_mask, algorithm::scan_lanes(sum, left > 0, op),
                            (count - 1) / shape.items);
      total.set(total.then(sum, op));
      kiln::syncwarp();
    }
    if (lane == 0)
      of_warps[warp_in_block()] = total.value[0];
    kiln::syncthreads();
    if (thread_in_block() != 0)
      return;
    KILN_DETAIL_NO_UNROLL
    for (int warp = 1; warp < shape.warps() && first + warp * share < n; ++warp)
      total.set(total.then(of_warps[warp], op));
    sink(block_idx().x, total, op);
  }

  In in;
  Lift lift;
  Op op;
  Sink sink;
  index_t n;
  index_t part;
};

template <class T, class In, class Lift, class Op, class Sink>
struct fold_chunks {
  void operator()(index_t chunk) {
    const index_t begin = chunk * part, end = algorithm::at_most(begin + part, n);
    maybe<T> total;
    if (begin < end) {
      T sum = lift(algorithm::load(in, begin), begin);
      for (index_t i = begin + 1; i < end; ++i)
        sum = algorithm::combine(op, sum, lift(algorithm::load(in, i), i));
      total.set(sum);
    }
    sink(chunk, total, op);
  }

  In in;
  Lift lift;
  Op op;
  Sink sink;
  index_t n;
  index_t part;
};

/// The length of a part, if there are to be no more than `most`.
template <class Element>
index_t part_length(index_t n, index_t most) {
  const index_t unit =
      call::is_on_gpu() ? gpu_policy::fold(sizeof(Element)).size() : cpu_policy::chunk;
  return unit * algorithm::count_parts(n > 0 ? n : 1, most * unit);
}

template <class T, class In, class Lift, class Op, class Sink>
void fold_parts(const call& here, In in, const Lift& lift, const Op& op, const Sink& sink,
                index_t parts, index_t part) {
  const index_t n = algorithm::length(in);
  if (here.is_on_gpu())
    here.on_gpu(parts, fold_tiles<T, In, Lift, Op, Sink>{in, lift, op, sink, n, part});
  else
    here.on_cpu(parts, fold_chunks<T, In, Lift, Op, Sink>{in, lift, op, sink, n, part});
}

template <class T, class In, class Lift, class Op, class Sink>
void fold(call& here, In in, const Lift& lift, const Op& op, const Sink& sink) {
  const index_t n = algorithm::length(in);
  const index_t part = algorithm::part_length<value_t<In>>(n, gpu_policy::most_fold_blocks);
  const index_t parts = algorithm::count_parts(n, part);
  if (!here.reserve(call::room_for<T>(parts)))
    return;
  T* const partials = here.take<T>(parts);
  if (parts > 0)
    algorithm::fold_parts<T>(here, in, lift, op, keep_partial<T>{partials}, parts, part);
  algorithm::fold_parts<T>(here, flat_view<const T>(partials, parts), convert_to<T>(), op, sink, 1,
                           algorithm::part_length<T>(parts, 1));
}

} // namespace kiln::detail::algorithm
