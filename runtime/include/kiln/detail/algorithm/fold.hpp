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

/// The total of [begin, end), in every lane. `staged` has room for `Items` elements of each.
template <class T, int Items, class In, class Element, class Lift, class Op>
KILN_DETAIL_INLINE maybe<T> fold_in_warp(In& in, index_t begin, index_t end, Element* staged,
                                         Lift lift, Op& op) {
  const int own = lane_in_warp() * Items;
  maybe<T> total;
  KILN_DETAIL_NO_UNROLL
  for (; begin < end; begin += Items * warp_size) {
    algorithm::stage<Items>(in, begin, end, staged);
    const int count = filled(end - begin, Items * warp_size);
    T sum = lift(staged[own], begin + own);
    algorithm::for_items<1, Items>(count - own, [&](int k) {
      sum = algorithm::combine(op, sum, lift(staged[own + k], begin + own + k));
    });
    sum = kiln::shfl_sync(full_mask, algorithm::scan_lanes(sum, own < count, op),
                          (count - 1) / Items);
    total.set(total.then(sum, op));
    kiln::syncwarp();
  }
  return total;
}

/// Gives the block's first thread the total of its warps'.
template <int Warps, class T, class Op>
KILN_DETAIL_INLINE maybe<T> fold_warps(maybe<T> total, maybe<T>* shared, Op& op) {
  if (lane_in_warp() == 0)
    shared[warp_in_block()] = total;
  kiln::syncthreads();
  KILN_DETAIL_NO_UNROLL
  for (int warp = 1; thread_in_block() == 0 && warp < Warps && shared[warp].is_present; ++warp)
    total.set(total.then(shared[warp].value[0], op));
  kiln::syncthreads();
  return total;
}

template <class T, class In, class Lift, class Op, class Sink>
struct fold_tiles {
  static constexpr tile_shape shape = gpu_policy::fold(sizeof(value_t<In>));

  /// Each warp takes consecutive elements, and waits for no other until the end.
  KILN_DETAIL_INLINE void operator()() {
    KILN_DETAIL_SHARED static slots<value_t<In>, shape.size()> staged;
    KILN_DETAIL_SHARED static slots<maybe<T>, shape.warps()> shares;
    const index_t share = part / shape.warps(),
                  begin = block_idx().x * part + warp_in_block() * share;
    const maybe<T> own = algorithm::fold_in_warp<T, shape.items>(
        in, begin, algorithm::at_most(begin + share, n),
        &staged[warp_in_block() * shape.warp_items()], lift, op);
    const maybe<T> total = algorithm::fold_warps<shape.warps()>(own, shares.data(), op);
    if (thread_in_block() == 0)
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
