// The CPU's radix sort. In each pass the chunks count their digits, one thread turns the counts
// into places, and the chunks move their keys there.
#pragma once

#include <kiln/detail/algorithm/chunks.hpp>
#include <kiln/detail/algorithm/digits.hpp>
#include <kiln/detail/algorithm/outputs.hpp>
#include <kiln/detail/algorithm/two_buffers.hpp>

namespace kiln::detail::algorithm {

template <class Keys, class Values, class Digits>
struct sweep_chunks {
  enum class phase : std::uint8_t { count, place, move, copy_back };
  struct progress {
    bool is_in_spare; ///< after this pass
    bool skips;       ///< all keys have the same digit
  };

  void operator()(index_t chunk) {
    const index_t part = algorithm::count_parts(n, chunks), begin = chunk * part,
                  end = algorithm::at_most(begin + part, n);
    const bool is_in_spare = (pass > 0 || now > phase::place) && state->is_in_spare;
    index_t table[digit_values] = {};
    if (now == phase::count) {
      keys.with(is_in_spare, [&](auto source) {
        for (index_t i = begin; i < end; ++i)
          ++table[digit(source[i])];
      });
      __builtin_memcpy(tables + chunk * digit_values, table, sizeof table);
    } else if (now == phase::place) {
      const bool skips = make_places();
      *state = {skips ? is_in_spare : !is_in_spare, skips};
    } else if (now == phase::move && !state->skips) {
      __builtin_memcpy(table, tables + chunk * digit_values, sizeof table);
      move(!is_in_spare, begin, end, [&](index_t, const auto& key) { return table[digit(key)]++; });
    } else if (now == phase::copy_back && is_in_spare) {
      move(true, begin, end, [](index_t i, const auto&) { return i; });
    }
  }

  int digit(const value_t<Keys>& key) const {
    return Digits::digit(__builtin_bit_cast(typename Digits::bits, key), pass);
  }

  bool make_places() const {
    index_t place = 0;
    for (int digit = 0; digit < digit_values; ++digit) {
      const index_t first = place;
      for (index_t chunk = 0; chunk < chunks; ++chunk) {
        index_t& entry = tables[chunk * digit_values + digit];
        place += entry;
        entry = place - entry;
      }
      if (place - first == n)
        return true;
    }
    return false;
  }

  template <class Place>
  void move(bool from_spare, index_t begin, index_t end, Place place) {
    keys.with(from_spare, [&](auto source) {
      keys.with(!from_spare, [&](auto target) {
        const auto each = [&](auto move_value) {
          for (index_t i = begin; i < end; ++i) {
            const value_t<Keys> key = source[i];
            const index_t position = place(i, key);
            target[position] = key;
            move_value(i, position);
          }
        };
        if constexpr (std::is_same_v<Values, nowhere>)
          each([](index_t, index_t) {});
        else if (from_spare)
          each([&](index_t i, index_t position) {
            algorithm::store(values.own, position, values.spare[i]);
          });
        else
          each([&](index_t i, index_t position) {
            values.spare[position] = algorithm::load(values.own, i);
          });
      });
    });
  }

  two_buffers<Keys> keys;
  Values values;
  index_t n;
  index_t chunks;
  index_t* tables;
  progress* state;
  int pass = 0;
  phase now = phase::count;
};

/// `take_buffers()` gives the keys and the values, in scratch memory of `room` bytes.
template <class Digits, class Keys, class Values, class TakeBuffers>
void radix_sort_on_cpu(call& here, index_t n, index_t room, TakeBuffers take_buffers) {
  using step_type = sweep_chunks<Keys, Values, Digits>;
  using progress = typename step_type::progress;
  const index_t chunks = algorithm::count_tables(n, digit_values);
  if (!here.reserve(room + call::room_for<index_t>(chunks * digit_values) +
                    call::room_for<progress>(1)))
    return;
  const auto [keys, values] = take_buffers();
  step_type step = {
      keys, values, n, chunks, here.take<index_t>(chunks * digit_values), here.take<progress>(1)};
  const auto run = [&](typename step_type::phase now) {
    step.now = now;
    here.on_cpu(now == step_type::phase::place ? 1 : chunks, step);
  };
  for (; step.pass < static_cast<int>(sizeof(value_t<Keys>)); ++step.pass) {
    run(step_type::phase::count);
    run(step_type::phase::place);
    run(step_type::phase::move);
  }
  run(step_type::phase::copy_back);
}

} // namespace kiln::detail::algorithm
