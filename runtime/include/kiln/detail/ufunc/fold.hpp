// The kernels of a reduction. They combine neighbours only, unless the plan says that `Op`
// commutes, and the grouping depends on the plan alone, so results repeat. They read `Element`s and
// accumulate `T`s; `Code` is that of both if the plan may have casts.
#pragma once

#include <kiln/detail/ufunc/access.hpp>
#include <kiln/warp.hpp>

namespace kiln::detail {

/// A ufunc's loop as an `Op`.
template <auto Function>
struct loop_operation {
  template <class T>
  KILN_DETAIL_INLINE T operator()(const T& left, const T& right) const {
    if constexpr (requires { Function(left, right); }) {
      return Function(left, right);
    } else {
      slot<T> result = {};
      Function(left, right, *result);
      return *result;
    }
  }
};

template <class Op, number_code Code, class Element, class T>
struct folder {
  static constexpr int pack_size = wide_pack_size(sizeof(Element));

  KILN_DETAIL_INLINE static slot<T> convert(slot<Element> element) {
    slot<T> value;
    element.make_valid();
    value.set(static_cast<T>(*element));
    return value;
  }
  KILN_DETAIL_INLINE slot<T> combine(slot<T> left, slot<T> right) const {
    left.set(static_cast<T>(op(*left, *right)));
    return left;
  }
  KILN_DETAIL_INLINE void append(slot<T>& total, bool is_first, slot<T> next) const {
    total = is_first ? next : combine(total, next);
  }

  /// Only a wide plan has more than one element in a pack, and it has no casts.
  template <int PackSize>
  KILN_DETAIL_INLINE void load(pack<Element, PackSize>& values, const char* at) const {
    if constexpr (PackSize == 1)
      load_element<Element, Code>(values.items[0], at, plan.operands[0].cast);
    else
      values.load(at);
  }
  KILN_DETAIL_INLINE slot<T> read(const char* at) const {
    pack<Element, 1> value;
    load(value, at);
    return convert(value.items[0]);
  }

  template <int Count>
  KILN_DETAIL_INLINE slot<T> tree(const slot<Element>* items) const {
    if constexpr (Count == 1)
      return convert(*items);
    else
      return combine(tree<Count / 2>(items), tree<Count / 2>(items + Count / 2));
  }

  template <number_code OutputCode = Code>
  KILN_DETAIL_INLINE void finish(slot<T> total, char* at) const {
    if (plan.has_start)
      total = combine(start, total);
    store_element<T, OutputCode>(total, at, plan.operands[1].cast);
  }

  KILN_DETAIL_INLINE index_t chunk_length(std::uint32_t position) const {
    const index_t left = plan.length - position * plan.chunk;
    return left < plan.chunk ? left : plan.chunk;
  }

  /// Folds `count` packs from `at` into the first thread of the group. The whole warp takes the
  /// steps for `most`, so that it can shuffle as one.
  template <int PackSize>
  KILN_DETAIL_INLINE slot<T> fold_row(const char* at, int count, int most, int thread,
                                      int group) const {
    const index_t step = plan.stride * PackSize * group;
    at += plan.stride * PackSize * thread;
    slot<T> total = {};
    KILN_DETAIL_NO_UNROLL
    for (int done = 0; done < most; done += group * reduce_depth) {
      pack<Element, PackSize> loaded[reduce_depth] = {};
      slot<T> values[reduce_depth] = {};
      const auto has = [&](int u, int neighbour) KILN_DETAIL_INLINE_LAMBDA {
        return done + u * group + thread + neighbour < count;
      };
      repeat<reduce_depth>([&](int u) KILN_DETAIL_INLINE_LAMBDA {
        if (has(u, 0))
          load(loaded[u], at + u * step);
      });
      repeat<reduce_depth>([&](int u) KILN_DETAIL_INLINE_LAMBDA {
        if (has(u, 0))
          values[u] = tree<PackSize>(loaded[u].items);
      });
      KILN_DETAIL_NO_UNROLL
      for (int distance = 1; distance < group; distance *= 2)
        repeat<reduce_depth>([&](int u) KILN_DETAIL_INLINE_LAMBDA {
          const slot<T> next = kiln::shfl_down_sync(full_mask, values[u], distance);
          if ((thread & (2 * distance - 1)) == 0 && has(u, distance))
            values[u] = combine(values[u], next);
        });
      repeat<reduce_depth>([&](int u) KILN_DETAIL_INLINE_LAMBDA {
        if (thread == 0 && has(u, 0))
          append(total, u == 0 && done == 0, values[u]);
      });
      at += reduce_depth * step;
    }
    return total;
  }

  /// Folds a block's whole chunk into the first thread of each warp, which shuffles only once.
  KILN_DETAIL_INLINE slot<T> fold_in_any_order(const char* at, int thread) const {
    constexpr int pack_bytes = int{sizeof(pack<Element, pack_size>)};
    constexpr int row_bytes = pack_bytes * plan_block;
    const int rows = static_cast<int>(plan.chunk) / (pack_size * plan_block);
    at += thread * pack_bytes;
    slot<T> total = {};
    KILN_DETAIL_NO_UNROLL
    for (int done = 0; done < rows; done += reduce_depth, at += reduce_depth * row_bytes) {
      pack<Element, pack_size> loaded[reduce_depth] = {};
      repeat<reduce_depth>([&](int u)
                               KILN_DETAIL_INLINE_LAMBDA { loaded[u].load(at + u * row_bytes); });
      repeat<reduce_depth>([&](int u) KILN_DETAIL_INLINE_LAMBDA {
        append(total, u == 0 && done == 0, tree<pack_size>(loaded[u].items));
      });
    }
    KILN_DETAIL_NO_UNROLL
    for (int distance = 1; distance < warp_size; distance *= 2) {
      const slot<T> next = kiln::shfl_down_sync(full_mask, total, distance);
      if ((thread & (2 * distance - 1)) == 0)
        total = combine(total, next);
    }
    return total;
  }

  /// A group that is a whole block gives each warp one stretch of its chunk.
  KILN_DETAIL_INLINE void rows() const {
    constexpr int warps = plan_block / warp_size;
    const std::uint32_t item = plan_thread() >> plan.lane_bits;
    const auto thread = static_cast<int>(plan_thread() - (item << plan.lane_bits));
    const bool is_busy = item < plan.space.count;
    const auto [at, along] = locate(plan.space, plan.operands, is_busy ? item : 0);
    const int whole = is_busy ? static_cast<int>(chunk_length(along[0])) : 0;

    const bool is_block = 1U << plan.lane_bits == plan_block;
    const int stretch = static_cast<int>(plan.chunk) / (is_block ? warps : 1);
    const int warp = thread / warp_size;
    const int left = whole - warp * stretch;
    const int length = left < 0 ? 0 : left < stretch ? left : stretch;
    const char* const first = at[0] + warp * stretch * plan.stride;
    const int group = is_block ? warp_size : 1 << plan.lane_bits;
    const int lane = thread % warp_size;

    const bool is_wide = pack_size > 1 && plan.is_wide;
    const bool is_free = is_wide && is_block && plan.is_commutative && whole == plan.chunk;
    slot<T> total =
        is_free   ? fold_in_any_order(at[0], thread)
        : is_wide ? fold_row<pack_size>(first, length / pack_size, stretch / pack_size, lane, group)
                  : fold_row<1>(first, length, stretch, lane, group);
    KILN_DETAIL_NO_UNROLL
    for (int i = is_wide && lane == 0 ? length - length % pack_size : length; i < length; ++i)
      append(total, i == 0, convert(reinterpret_cast<const slot<Element>*>(first)[i]));

    if (is_block) {
      KILN_DETAIL_SHARED static slot<T> totals[warps];
      if (lane == 0)
        totals[warp] = total;
      syncthreads();
      KILN_DETAIL_NO_UNROLL
      for (int next = 1; thread == 0 && next * stretch < whole; ++next)
        total = combine(total, totals[next]);
    }
    if (thread == 0 && is_busy)
      finish(total, at[1]);
  }

  /// Folds `PackSize` neighbouring runs, none of them empty.
  template <int PackSize>
  KILN_DETAIL_INLINE void fold_columns(const char* at, index_t length, char* output) const {
    slot<T> totals[PackSize] = {};
    KILN_DETAIL_NO_UNROLL
    for (index_t done = 0; done < length; done += reduce_depth, at += reduce_depth * plan.stride) {
      pack<Element, PackSize> loaded[reduce_depth] = {};
      const auto each_row = [&](auto body) KILN_DETAIL_INLINE_LAMBDA {
        repeat<reduce_depth>([&](int u) KILN_DETAIL_INLINE_LAMBDA {
          if (u == 0 || done + u < length)
            body(u);
        });
      };
      each_row([&](int u) KILN_DETAIL_INLINE_LAMBDA { load(loaded[u], at + u * plan.stride); });
      slot<T> values[PackSize];
      each_row([&](int u) KILN_DETAIL_INLINE_LAMBDA {
        repeat<PackSize>([&](int i) KILN_DETAIL_INLINE_LAMBDA {
          append(values[i], u == 0, convert(loaded[u].items[i]));
        });
      });
      repeat<PackSize>([&](int i)
                           KILN_DETAIL_INLINE_LAMBDA { append(totals[i], done == 0, values[i]); });
    }
    repeat<PackSize>([&](int i) KILN_DETAIL_INLINE_LAMBDA {
      finish<(PackSize == 1 ? Code : number_code::none)>(
          totals[i], output + i * (plan.operands[1].strides[0] / PackSize));
    });
  }

  KILN_DETAIL_INLINE void columns(std::uint32_t item) const {
    const auto [at, along] = locate(plan.space, plan.operands, item);
    const index_t length = chunk_length(plan.chunk_axis == 0 ? along[0] : along[1]);
    if (length == 0)
      store_element<T, Code>(start, at[1], plan.operands[1].cast);
    else if (pack_size > 1 && plan.is_wide)
      fold_columns<pack_size>(at[0], length, at[1]);
    else
      fold_columns<1>(at[0], length, at[1]);
  }

  KILN_DETAIL_INLINE void in_order(std::uint32_t item) const {
    const auto [at, along] = locate(plan.space, plan.operands, item);
    slot<T> total = start;
    KILN_DETAIL_NO_UNROLL
    for (std::uint32_t run = 0; run < plan.runs.count; ++run) {
      const char* const first =
          at[0] + (locate(plan.runs, plan.run_offsets, run).at[0] - plan.run_offsets[0].data);
      KILN_DETAIL_NO_UNROLL
      for (index_t i = 0; i < plan.length; ++i)
        append(total, !plan.has_start && run == 0 && i == 0, read(first + i * plan.stride));
    }
    store_element<T, Code>(total, at[1], plan.operands[1].cast);
  }

  const reduce_plan& plan;
  const slot<T>& start;
  Op& op;
};

/// A group of threads an item, for runs whose elements are close together.
template <class Op, int Code, class Element, class T>
KILN_DETAIL_PLANNED_KERNEL void reduce_rows(slot<reduce_plan> plan, slot<T> start, Op op) {
  folder<Op, number_code{Code}, Element, T>{*plan, start, op}.rows();
}

/// A thread an item.
template <class Op, int Code, class Element, class T>
KILN_DETAIL_PLANNED_KERNEL void reduce_columns(slot<reduce_plan> plan, slot<T> start, Op op) {
  if (const std::uint32_t item = plan_thread(); item < (*plan).space.count)
    folder<Op, number_code{Code}, Element, T>{*plan, start, op}.columns(item);
}

/// A thread an output, strictly from left to right.
template <class Op, int Code, class Element, class T>
KILN_DETAIL_PLANNED_KERNEL void reduce_in_order(slot<reduce_plan> plan, slot<T> start, Op op) {
  if (const std::uint32_t item = plan_thread(); item < (*plan).space.count)
    folder<Op, number_code{Code}, Element, T>{*plan, start, op}.in_order(item);
}

} // namespace kiln::detail
