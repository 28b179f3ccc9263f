// A GPU's radix sort, by the method of Adinets and Merrill's "Onesweep". One kernel counts the
// digits of all passes. In each pass a tile then orders its keys by one digit, learns from the
// earlier tiles how many of each digit they hold, and writes its keys to their places.
#pragma once

#include <kiln/bits.hpp>
#include <kiln/detail/algorithm/chain.hpp>
#include <kiln/detail/algorithm/digits.hpp>
#include <kiln/detail/algorithm/outputs.hpp>
#include <kiln/detail/algorithm/two_buffers.hpp>

namespace kiln::detail::algorithm {

template <int Passes>
struct radix_plan {
  /// First how many keys have each digit, and then where the first of those goes.
  std::uint64_t places[Passes][digit_values];
  std::uint32_t finished_blocks;
  /// From 1, among the passes that run. One whose digit is the same in all keys has 0.
  std::uint32_t turn[Passes];
};

/// The sum of `value` over the earlier ones of the first 256 threads. All threads must call it, and
/// pass a barrier before they do so again.
template <class T>
KILN_DETAIL_INLINE T sum_of_lower_digits(T value) {
  constexpr int warps = digit_values / warp_size;
  KILN_DETAIL_SHARED static T of_warps[warps];
  plus add;
  const T through = algorithm::scan_lanes(value, true, add);
  if (lane_in_warp() == warp_size - 1 && warp_in_block() < warps)
    of_warps[warp_in_block()] = through;
  kiln::syncthreads();
  T before = through - value;
  for (int warp = 0; warp < warps - 1; ++warp)
    before += warp < warp_in_block() ? of_warps[warp] : 0;
  return before;
}

template <class Keys, class Digits>
struct count_digits {
  using bits = typename Digits::bits;
  static constexpr tile_shape shape = gpu_policy::count(sizeof(bits));
  static constexpr int passes = Digits::passes, rows = passes * digit_values;
  static constexpr int copies = gpu_policy::counters / rows;

  KILN_DETAIL_INLINE void operator()() {
    KILN_DETAIL_SHARED static std::uint32_t table[rows * copies];
    const int thread = thread_in_block();
    for (int k = thread; k < rows * copies; k += shape.threads)
      table[k] = 0;
    kiln::syncthreads();
    algorithm::for_each_element<shape>(keys, n, [&](const value_t<Keys>& key) {
      KILN_DETAIL_UNROLL
      for (int pass = 0; pass < passes; ++pass) {
        const int row = pass * digit_values + Digits::digit(__builtin_bit_cast(bits, key), pass);
        atomic::add(table[row * copies + (thread & (copies - 1))], 1);
      }
    });
    kiln::syncthreads();
    for (int row = thread; row < rows; row += shape.threads) {
      std::uint32_t total = 0;
      for (int copy = 0; copy < copies; ++copy)
        total += table[row * copies + ((row + copy) & (copies - 1))];
      if (total != 0)
        atomic::add(plan->places[row / digit_values][row % digit_values], total);
    }
    kiln::threadfence();
    kiln::syncthreads();
    if (kiln::syncthreads_or(thread == 0 &&
                             atomic::add(plan->finished_blocks, 1) == grid_dim().x - 1))
      finish_plan();
  }

  KILN_DETAIL_INLINE void finish_plan() {
    kiln::threadfence();
    const int thread = thread_in_block();
    slots<std::uint64_t, passes> counts;
    KILN_DETAIL_UNROLL
    for (int pass = 0; pass < passes; ++pass)
      counts[pass] = thread < digit_values ? atomic::load(plan->places[pass][thread]) : 0;
    std::uint32_t needed = 0;
    KILN_DETAIL_UNROLL
    for (int pass = 0; pass < passes; ++pass) {
      const std::uint64_t before = algorithm::sum_of_lower_digits(counts[pass]);
      if (thread < digit_values)
        plan->places[pass][thread] = before;
      needed |= std::uint32_t{!kiln::syncthreads_or(counts[pass] == static_cast<std::uint64_t>(n))}
                << pass;
    }
    // The keys must end up in the caller's range.
    if (kiln::popc(needed) % 2 != 0)
      needed |= needed + 1;
    if (thread < passes)
      plan->turn[thread] =
          (needed >> thread & 1) * static_cast<unsigned>(kiln::popc(needed << (31 - thread)));
  }

  Keys keys;
  index_t n;
  radix_plan<passes>* plan;
};

/// What a tile posts for one digit: a count, whether that includes the earlier tiles, and a bit
/// that changes with each pass, so that the words need no clearing in between.
struct digit_post {
  static constexpr std::uint32_t odd_turn = 1U << 31, cumulative = 1U << 30, count = cumulative - 1;
};

/// The lanes whose `digit` is this one's. It is faster than `match_any_sync`: from the votes on
/// four bits, lane `l` works out who has the value `l` there, and each lane asks the one for its
/// own.
KILN_DETAIL_INLINE std::uint32_t lanes_with_same(int digit) {
  std::uint32_t halves[] = {full_mask, full_mask};
  KILN_DETAIL_UNROLL
  for (int bit = 0; bit < 8; ++bit)
    halves[bit / 4] &= kiln::ballot_sync(full_mask, (digit >> bit & 1) != 0) ^
                       static_cast<std::uint32_t>((lane_in_warp() >> bit % 4 & 1) - 1);
  return kiln::shfl_sync(full_mask, halves[0], digit) &
         kiln::shfl_sync(full_mask, halves[1], digit >> 4);
}

template <class Values>
constexpr std::size_t value_bytes() {
  if constexpr (std::is_same_v<Values, nowhere>)
    return 0;
  else
    return sizeof(typename Values::T);
}

/// `Values` is `two_buffers` or `nowhere`. No code of the user's runs before a tile has posted all.
template <class Keys, class Values, class Digits>
struct sweep_digit {
  using Key = value_t<Keys>;
  using bits = typename Digits::bits;
  static constexpr bool has_values = !std::is_same_v<Values, nowhere>;
  static constexpr std::size_t widest = value_bytes<Values>() > sizeof(Key) ? value_bytes<Values>()
                                                                            : sizeof(Key);
  static constexpr tile_shape shape =
      has_values ? gpu_policy::radix_pairs(widest) : gpu_policy::radix(widest);
  struct shared_memory {
    alignas(16) slots<unsigned char, shape.size() * widest> staged;
    /// First each warp's count of a digit, and then its next place in the tile.
    std::uint32_t of_warps[shape.warps()][digit_values];
    /// Added to a place in the tile, it gives that in the output.
    index_t shifts[digit_values];
    // Read from here, these keep the compiler from holding each key's digit and place in registers.
    int pass;
    int count;

    /// Of the staged keys, once the counters are no longer needed.
    KILN_DETAIL_INLINE unsigned char* digits() {
      return reinterpret_cast<unsigned char*>(of_warps);
    }
    static_assert(!has_values || sizeof(of_warps) >= shape.size());
  };

  KILN_DETAIL_INLINE void operator()() {
    shared_memory& shared = *static_cast<shared_memory*>(__kiln_dynamic_shared());
    const std::uint32_t turn = plan->turn[pass];
    if (turn == 0)
      return;
    const int thread = thread_in_block(), lane = lane_in_warp();
    std::uint32_t* const counters = shared.of_warps[warp_in_block()];
    for (int digit = 0; digit < digit_values; digit += warp_size)
      counters[digit + lane] = 0;

    const index_t tile = claim_tile(counter), begin = first + tile * shape.size();
    const index_t own = begin + warp_in_block() * shape.warp_items() + lane;
    const int count = filled(n - begin, shape.size());
    const bool reads_spare = turn % 2 == 0;
    if (thread == 0) {
      shared.pass = pass;
      shared.count = count;
    }

    slots<bits, shape.items> items;
    keys.with(reads_spare, [&](auto& source) {
      if (__builtin_expect(count == shape.size(), true)) {
        KILN_DETAIL_UNROLL
        for (int k = 0; k < shape.items; ++k)
          items[k] = __builtin_bit_cast(bits, source[own + k * warp_size]);
      } else {
        KILN_DETAIL_UNROLL
        for (int k = 0; k < shape.items; ++k)
          items[k] = k * warp_size < count - static_cast<int>(own - begin)
                         ? __builtin_bit_cast(bits, source[own + k * warp_size])
                         : Digits::last();
      }
    });
    KILN_DETAIL_UNROLL
    for (int k = 0; k < shape.items; ++k)
      atomic::add(counters[Digits::digit(items[k], pass)], 1);
    kiln::syncthreads();

    const std::uint32_t tag = turn % 2 != 0 ? digit_post::odd_turn : 0;
    std::uint32_t* const post = posts + tile * digit_values + thread;
    std::uint32_t total = 0;
    if (thread < digit_values) {
      for (int warp = 0; warp < shape.warps(); ++warp)
        total += shared.of_warps[warp][thread];
      atomic::store(*post, tag | (tile == 0 ? digit_post::cumulative : 0) | total);
    }
    const std::uint32_t start = algorithm::sum_of_lower_digits(total);
    if (thread < digit_values) {
      std::uint32_t place = start;
      for (int warp = 0; warp < shape.warps(); ++warp) {
        const std::uint32_t of_warp = shared.of_warps[warp][thread];
        shared.of_warps[warp][thread] = place;
        place += of_warp;
      }
    }
    kiln::syncthreads();

    auto* const staged = reinterpret_cast<bits*>(shared.staged.data());
    std::uint32_t places[(shape.items + 1) / 2] = {}; // two in each
    const int same_pass = shared.pass;
    KILN_DETAIL_UNROLL
    for (int k = 0; k < shape.items; ++k) {
      const unsigned place = next_place(counters, Digits::digit(items[k], same_pass));
      staged[place] = items[k];
      places[k / 2] |= place << k % 2 * 16;
    }
    if (thread < digit_values) {
      const std::uint64_t base = bases[thread];
      const std::uint32_t before = tile > 0 ? look_back(post, static_cast<int>(tile), tag) : 0;
      atomic::store(*post, tag | digit_post::cumulative | (before + total));
      shared.shifts[thread] = static_cast<index_t>(base + before - start);
      if (tile == grid_dim().x - 1)
        next_bases[thread] = base + before + total;
    }
    kiln::syncthreads();

    // Threads past the end write the last key again, which spares a branch for each.

    keys.with(!reads_spare, [&](auto& target) {
      KILN_DETAIL_UNROLL
      for (int k = 0; k < shape.items; ++k) {
        const unsigned place = place_of(k, count);
        const bits key = staged[place];
        const int digit = Digits::digit(key, pass);
        target[shared.shifts[digit] + place] = __builtin_bit_cast(Key, key);
        if constexpr (has_values)
          shared.digits()[thread + k * shape.threads] = static_cast<unsigned char>(digit);
      }
    });

    if constexpr (has_values)
      move_values(shared, reads_spare, own, places);
  }

  KILN_DETAIL_INLINE static unsigned place_of(int item, int count) {
    const int place = thread_in_block() + item * shape.threads;
    return static_cast<unsigned>(place < count ? place : count - 1);
  }

  KILN_DETAIL_INLINE static std::uint32_t next_place(std::uint32_t* counters, int digit) {
    const std::uint32_t lanes = algorithm::lanes_with_same(digit);
    const std::uint32_t place =
        counters[digit] + static_cast<unsigned>(kiln::popc(lanes & lanemask_lt()));
    kiln::syncwarp();
    if (lanes >> lane_in_warp() == 1)
      counters[digit] = place + 1;
    kiln::syncwarp();
    return place;
  }

  /// How many keys of this thread's digit the `tiles` before this one hold.
  KILN_DETAIL_INLINE static std::uint32_t look_back(std::uint32_t* post, int tiles,
                                                    std::uint32_t tag) {
    constexpr int window = gpu_policy::radix_window;
    std::uint32_t sum = 0;
    for (;;) {
      std::uint32_t seen[window];
      KILN_DETAIL_UNROLL
      for (int k = 0; k < window; ++k)
        seen[k] = atomic::load(post[-(k < tiles ? k + 1 : tiles) * digit_values]);
      KILN_DETAIL_UNROLL
      for (int k = 0; k < window && (seen[k] & digit_post::odd_turn) == tag; ++k) {
        sum += seen[k] & digit_post::count;
        if ((seen[k] & digit_post::cumulative) != 0)
          return sum;
        post -= digit_values;
        --tiles;
      }
    }
  }

  KILN_DETAIL_INLINE void move_values(shared_memory& shared, bool reads_spare, index_t own,
                                      const std::uint32_t* places) {
    using Value = typename Values::T;
    auto* const staged = reinterpret_cast<Value*>(shared.staged.data());
    slots<Value, shape.items> items;
    values.with(reads_spare,
                [&](auto& source) { algorithm::load_striped<warp_size>(source, own, n, items); });
    kiln::syncthreads();
    KILN_DETAIL_UNROLL
    for (int k = 0; k < shape.items; ++k)
      staged[places[k / 2] >> k % 2 * 16 & 0xffff] = items[k];
    kiln::syncthreads();
    const int count = shared.count;
    values.with(!reads_spare, [&](auto& target) {
      KILN_DETAIL_UNROLL
      for (int k = 0; k < shape.items; ++k) {
        const unsigned place = place_of(k, count);
        algorithm::store(
            target, shared.shifts[shared.digits()[thread_in_block() + k * shape.threads]] + place,
            staged[place]);
      }
    });
  }

  two_buffers<Keys> keys;
  Values values;
  index_t n;
  const radix_plan<Digits::passes>* plan;
  int pass;
  // Of this launch's portion of the keys:
  index_t first;
  std::uint32_t* counter;
  std::uint32_t* posts;
  const std::uint64_t* bases;
  std::uint64_t* next_bases;
};

/// `take_buffers()` gives the keys and the values, in scratch memory of `room` bytes.
template <class Digits, class Keys, class Values, class TakeBuffers>
void radix_sort_on_gpu(call& here, index_t n, index_t room, TakeBuffers take_buffers) {
  using step = sweep_digit<Keys, Values, Digits>;
  using plan_type = radix_plan<Digits::passes>;
  constexpr index_t size = step::shape.size(), portion = gpu_policy::radix_portion / size;
  const index_t tiles = algorithm::count_parts(n, size),
                portions = algorithm::count_parts(tiles, portion);
  if (!here.reserve(room + call::room_for<std::uint64_t>(portions * digit_values) +
                    call::room_for<plan_type>(1) +
                    call::room_for<std::uint32_t>(portions * Digits::passes) +
                    call::room_for<std::uint32_t>(tiles * digit_values)))
    return;
  const auto [keys, values] = take_buffers();
  auto* const bases = here.take<std::uint64_t>(portions * digit_values);
  auto* const plan = here.take<plan_type>(1);
  auto* counter = here.take<std::uint32_t>(portions * Digits::passes);
  auto* const posts = here.take<std::uint32_t>(tiles * digit_values);
  here.clear_from(plan);
  here.on_gpu(algorithm::counting_blocks(n, count_digits<Keys, Digits>::shape),
              count_digits<Keys, Digits>{keys.own, n, plan});
  for (int pass = 0; pass < Digits::passes; ++pass)
    for (index_t part = 0; part < portions; ++part)
      here.on_gpu(algorithm::at_most(tiles - part * portion, portion),
                  step{keys, values, n, plan, pass, part * portion * size, counter++,
                       posts + part * portion * digit_values,
                       part == 0 ? plan->places[pass] : bases + (part - 1) * digit_values,
                       bases + part * digit_values});
}

} // namespace kiln::detail::algorithm
