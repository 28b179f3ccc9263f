// The kernels that apply one loop of a ufunc. The plugin instantiates them for a tagged `Function`,
// whose first `Inputs` operands are inputs; `Codes` has a byte for each operand's `number_code`.
#pragma once

#include <kiln/detail/ufunc/access.hpp>
#include <kiln/view.hpp>

namespace kiln::detail {

constexpr number_code code_at(__uint128_t codes, int position) {
  return static_cast<number_code>(static_cast<std::uint8_t>(codes >> (8 * position)));
}

template <auto Function, int Inputs, __uint128_t Codes, class Positions, class... Ts>
struct elementwise;

template <auto Function, int Inputs, __uint128_t Codes, int... Ks, class... Ts>
struct elementwise<Function, Inputs, Codes, sequence<Ks...>, Ts...> {
  static constexpr int count = sizeof...(Ts);
  using plan_type = map_plan<plan_operand, count>;

  static constexpr int pack_size = [] {
    int fewest = wide_bytes;
    ((fewest = wide_pack_size(sizeof(Ts)) < fewest ? wide_pack_size(sizeof(Ts)) : fewest), ...);
    return fewest;
  }();
  static constexpr int tile_rows = tile_block / plan_tile;
  static constexpr int tile_steps = plan_tile / tile_rows;

  /// The outputs are reference parameters, the result, or the members of the result.
  template <int... Is, int... Os>
  KILN_DETAIL_INLINE static void call(sequence<Is...> /*inputs*/, sequence<Os...> /*outputs*/,
                                      slot<Ts>&... values) {
    void* const all[] = {&values...};
    const auto at = [&]<int Position>(sequence<Position> /*position*/)
                        KILN_DETAIL_INLINE_LAMBDA -> auto& {
      return *static_cast<slot<__type_pack_element<Position, Ts...>>*>(all[Position]);
    };
    if constexpr (requires { Function(*values...); }) {
      Function(*values...);
    } else {
      const auto result = Function(*at(sequence<Is>{})...);
      if constexpr (sizeof...(Os) == 1)
        at(sequence<Inputs>{}).set(result);
      else
        (at(sequence<Inputs + Os>{}).set(get<Os>(result)), ...);
    }
  }
  KILN_DETAIL_INLINE static void apply(slot<Ts>&... values) {
    (values.make_valid(), ...);
    call(make_sequence<Inputs>{}, make_sequence<count - Inputs>{}, values...);
  }

  /// One element, at `step` elements from `place` if `IsPacked`, and else with any casts.
  template <bool IsPacked>
  KILN_DETAIL_INLINE static void single(const plan_type& plan, const item_place<count>& place,
                                        index_t step, slot<Ts>... values) {
    constexpr __uint128_t codes = IsPacked ? 0 : Codes;
    char* const at[] = {place.at[Ks] + step * (plan.operands[Ks].strides[0] / pack_size)...};
    ((Ks < Inputs
          ? load_input<Ts, code_at(Ks < Inputs ? codes : 0, Ks)>(values, at[Ks], plan.operands[Ks])
          : void()),
     ...);
    apply(values...);
    ((Ks < Inputs ? void()
                  : store_element<Ts, code_at(Ks < Inputs ? 0 : codes, Ks)>(
                        values, at[Ks], plan.operands[Ks].cast)),
     ...);
  }

  template <class T>
  KILN_DETAIL_INLINE static void load_pack(pack<T, pack_size>& values, const char* at,
                                           const plan_operand& operand) {
    if (operand.strides[0] != 0)
      return values.load(at);
    slot<T> value;
    detail::load_input(value, at, operand);
    repeat<pack_size>([&](int i) KILN_DETAIL_INLINE_LAMBDA { values.items[i] = value; });
  }

  KILN_DETAIL_INLINE static void wide(const plan_type& plan, const item_place<count>& place,
                                      pack<Ts, pack_size>... values) {
    const std::uint32_t left = plan.width - place.along[0] * pack_size;
    if (pack_size > 1 && left < pack_size) {
      KILN_DETAIL_NO_UNROLL
      for (std::uint32_t i = 0; i < left; ++i)
        single<true>(plan, place, i, slot<Ts>{}...);
      return;
    }
    ((Ks < Inputs ? load_pack(values, place.at[Ks], plan.operands[Ks]) : void()), ...);
    repeat<pack_size>([&](int i) KILN_DETAIL_INLINE_LAMBDA { apply(values.items[i]...); });
    ((Ks < Inputs ? void() : values.store(place.at[Ks])), ...);
  }

  /// A thread's elements of one tile. It reads a transposed operand with the axes swapped.
  struct tile_walk {
    /// How many of its elements are inside the array.
    KILN_DETAIL_INLINE int steps(bool is_swapped) const {
      const std::uint32_t rows = is_swapped ? width : height;
      return x < (is_swapped ? height : width) ? (rows + (tile_rows - 1 - y)) / tile_rows : 0;
    }
    /// Moves `at` to the first of them, and returns the distance to the next.
    KILN_DETAIL_INLINE index_t enter(char*& at, const plan_operand& operand,
                                     bool is_swapped) const {
      constexpr int tile_bits = __builtin_ctz(plan_tile);
      const index_t first = operand.strides[0] >> tile_bits;
      const index_t second = operand.strides[1] >> tile_bits;
      const index_t down = is_swapped ? first : second;
      at += x * (is_swapped ? second : first) + y * down;
      return tile_rows * down;
    }

    template <class T>
    KILN_DETAIL_INLINE void load(pack<T, tile_steps>& values, char* at,
                                 const plan_operand& operand) const {
      const int inside = operand.data ? steps(operand.transposed) : 0;
      const index_t distance = enter(at, operand, operand.transposed);
      repeat<tile_steps>([&](int step) KILN_DETAIL_INLINE_LAMBDA {
        values.items[step].set(operand.value);
        if (step < inside)
          detail::load_element(values.items[step], at);
        at += distance;
      });
    }

    template <class T>
    KILN_DETAIL_INLINE void transpose(pack<T, tile_steps>& values) const {
      // The odd row length spreads a column over all banks.
      KILN_DETAIL_SHARED static slot<T> tile[plan_tile][plan_tile + 1];
      repeat<tile_steps>([&](int step) KILN_DETAIL_INLINE_LAMBDA {
        tile[y + step * tile_rows][x] = values.items[step];
      });
      syncthreads();
      repeat<tile_steps>([&](int step) KILN_DETAIL_INLINE_LAMBDA {
        values.items[step] = tile[x][y + step * tile_rows];
      });
      syncthreads();
    }

    std::uint32_t x, y;
    std::uint32_t width, height; ///< of the array, from this tile on
  };

  KILN_DETAIL_INLINE static void tiled(const plan_type& plan, pack<Ts, tile_steps>... values) {
    const std::uint32_t thread = __kiln_special_register(thread_idx_x);
    auto place = locate(plan.space, plan.operands, __kiln_special_register(block_idx_x));
    const tile_walk walk = {thread % plan_tile, thread / plan_tile,
                            plan.width - place.along[0] * plan_tile,
                            plan.height - place.along[1] * plan_tile};
    // All loads are in flight before the first barrier.
    ((Ks < Inputs ? walk.load(values, place.at[Ks], plan.operands[Ks]) : void()), ...);
    ((Ks < Inputs && plan.operands[Ks].transposed ? walk.transpose(values) : void()), ...);
    const index_t distances[] = {
        Ks < Inputs ? 0 : walk.enter(place.at[Ks], plan.operands[Ks], false)...};
    const int inside = walk.steps(false);
    repeat<tile_steps>([&](int step) KILN_DETAIL_INLINE_LAMBDA {
      if (step < inside) {
        apply(values.items[step]...);
        ((Ks < Inputs ? void() : store_element(values.items[step], place.at[Ks])), ...);
      }
      ((place.at[Ks] += distances[Ks]), ...);
    });
  }
};

template <auto Function, int Inputs, __uint128_t Codes, class... Ts>
using elementwise_loop = elementwise<Function, Inputs, Codes, make_sequence<sizeof...(Ts)>, Ts...>;

/// An element a thread, with any strides, casts and mask.
template <auto Function, int Inputs, __uint128_t Codes, class... Ts>
KILN_DETAIL_PLANNED_KERNEL void map(slot<masked_plan<sizeof...(Ts)>> bytes) {
  const auto& [plan, mask] = *bytes;
  const std::uint32_t item = plan_thread();
  const bool has_mask = plan.operands[sizeof...(Ts) - 1].value[0] != 0;
  if (item >= plan.space.count || (has_mask && *locate(plan.space, mask, item).at[0] == 0))
    return;
  elementwise_loop<Function, Inputs, Codes, Ts...>::template single<false>(
      plan, locate(plan.space, plan.operands, item), 0, slot<Ts>{}...);
}

/// A pack a thread. Along axis 0 each operand is contiguous and aligned, or does not vary.
template <auto Function, int Inputs, __uint128_t Codes, class... Ts>
KILN_DETAIL_PLANNED_KERNEL void map_wide(slot<map_plan<plan_operand, sizeof...(Ts)>> bytes) {
  const auto& plan = *bytes;
  using loop = elementwise_loop<Function, Inputs, Codes, Ts...>;
  if (const std::uint32_t item = plan_thread(); item < plan.space.count)
    loop::wide(plan, locate(plan.space, plan.operands, item), pack<Ts, loop::pack_size>{}...);
}

/// A tile a block.
template <auto Function, int Inputs, __uint128_t Codes, class... Ts>
KILN_DETAIL_PLANNED_KERNEL void map_tiled(slot<map_plan<plan_operand, sizeof...(Ts)>> bytes) {
  const auto& plan = *bytes;
  using loop = elementwise_loop<Function, Inputs, Codes, Ts...>;
  loop::tiled(plan, pack<Ts, loop::tile_steps>{}...);
}

template <class T, int Rank, class Layout>
KILN_DETAIL_INLINE view<T, Rank, Layout> core_argument(view<T, Rank, Layout>* /*tag*/, char* at,
                                                       const core_operand& operand) {
  geometry<Rank> core;
  repeat<Rank>([&](int d) KILN_DETAIL_INLINE_LAMBDA {
    core.shape[d] = operand.core_shape[d];
    core.byte_strides[d] = operand.core_strides[d];
  });
  return {reinterpret_cast<T*>(at), core};
}
template <class T>
KILN_DETAIL_INLINE T& core_argument(T* /*tag*/, char* at, const core_operand& /*operand*/) {
  return *reinterpret_cast<T*>(at);
}
/// A scalar input.
template <class T>
KILN_DETAIL_INLINE T core_argument(const T* /*tag*/, char* at, const core_operand& operand) {
  slot<T> value;
  detail::load_input(value, at, operand);
  value.make_valid();
  return *value;
}

template <auto Function, class... Ts, int... Ks>
KILN_DETAIL_INLINE void call_on_cores(const map_plan<core_operand, sizeof...(Ts)>& plan,
                                      std::uint32_t item, sequence<Ks...> /*positions*/) {
  const auto place = locate(plan.space, plan.operands, item);
  Function(detail::core_argument(static_cast<Ts*>(nullptr), place.at[Ks], plan.operands[Ks])...);
}

/// One call of a gufunc a thread. Each of `Ts` is a view, or a scalar that is const if an input.
template <auto Function, int Inputs, __uint128_t Codes, class... Ts>
KILN_DETAIL_PLANNED_KERNEL void map_cores(slot<map_plan<core_operand, sizeof...(Ts)>> bytes) {
  const auto& plan = *bytes;
  if (const std::uint32_t item = plan_thread(); item < plan.space.count)
    detail::call_on_cores<Function, Ts...>(plan, item, make_sequence<sizeof...(Ts)>{});
}

/// Copies elements of `plan.width` bytes, or `plan.height` words, from the first operand to the
/// second, for the temporaries of all the loops in a file. To convert them, both have a `stored`
/// type, and the first has the factors for times.
template <class Delayed = void>
KILN_DETAIL_PLANNED_KERNEL static void copy_elements(slot<map_plan<plan_operand, 2>> bytes) {
  const auto& plan = *bytes;
  const std::uint32_t item = plan_thread();
  if (item >= plan.space.count)
    return;
  const auto [at, along] = locate(plan.space, plan.operands, item);
  const plan_cast& from = plan.operands[0].cast;
  const plan_cast to = {plan.operands[1].cast.stored, 0, 0, 1, 1};
  // By way of the widest type of the source's kind, which loses nothing.
  const auto through = [&]<class Widest>(Widest /*tag*/) KILN_DETAIL_INLINE_LAMBDA {
    detail::write_number(detail::read_number<Widest>(at[0], from), at[1], to);
  };
  if (from.stored == number_code::none) {
    KILN_DETAIL_NO_UNROLL
    for (std::uint32_t i = 0; i < plan.width; ++i)
      at[1][i] = at[0][i];
    KILN_DETAIL_NO_UNROLL
    for (std::uint32_t i = 0; i < plan.height; ++i)
      reinterpret_cast<slot<std::uint32_t>*>(at[1])[i] =
          reinterpret_cast<slot<std::uint32_t>*>(at[0])[i];
  } else if (from.stored == number_code::time) {
    through(time_count{});
  } else if (from.stored >= number_code::complex64) {
    through(complex_parts<double>{});
  } else if (from.stored >= number_code::float16) {
    through(double{});
  } else if (from.stored == number_code::uint64) {
    through(std::uint64_t{});
  } else if (from.stored == number_code::boolean) {
    through(bool{});
  } else {
    through(std::int64_t{});
  }
}

} // namespace kiln::detail
