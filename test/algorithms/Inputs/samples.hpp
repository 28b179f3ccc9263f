// Seeded inputs for the tests of the algorithms.
#pragma once

#include "check.hpp"
#include "emulated.hpp"

#include <kiln/algorithm.hpp>

#include <algorithm>
#include <numeric>
#include <random>
#include <ranges>
#include <vector>

using kiln::index_t;
using gpu_policy = kiln::detail::algorithm::gpu_policy;

inline std::mt19937_64 generator(16);

inline bool is_on_gpu() { return kiln::current_backend() == kiln::backend_kind::cuda; }

/// Lengths around each boundary of this back end: those of a thread's items, a warp's, a tile and a
/// chunk, and around `tiles` of them. A GPU also gets a length of many groups of tiles.
inline std::vector<index_t> lengths(kiln::detail::algorithm::tile_shape shape, index_t tiles = 33) {
  const index_t unit = is_on_gpu() ? shape.size() : kiln::detail::algorithm::cpu_policy::chunk;
  std::vector<index_t> found = {0, tiles * unit + 7};
  for (const index_t edge :
       {index_t{2}, index_t{shape.items}, index_t{shape.warp_items()}, unit, 2 * unit})
    found.insert(found.end(), {edge - 1, edge, edge + 1});
  if (is_on_gpu() && !check::is_emulated())
    found.insert(found.end(), {32 * unit - 1, 32 * unit, 32 * unit + 1, 64 * unit, (1 << 22) + 77});
  return found;
}

template <class Make>
auto generate(index_t n, Make make) {
  std::vector<decltype(make())> values;
  values.reserve(n);
  std::generate_n(std::back_inserter(values), n, make);
  return values;
}

template <class T>
std::vector<T> random_below(index_t n, std::uint64_t bound) {
  return generate(n, [=] { return static_cast<T>(generator() % bound); });
}

/// `x * scale + shift`. Composing them is associative, and does not commute.
template <class T>
struct affine {
  affine(T scale, T shift) : scale(scale), shift(shift) {}
  bool operator==(const affine&) const = default;

  T scale, shift;
};

template <class T>
affine<T> compose(affine<T> first, affine<T> second) {
  return {static_cast<T>(first.scale * second.scale),
          static_cast<T>(first.shift * second.scale + second.shift)};
}

template <class T>
std::vector<affine<T>> random_maps(index_t n) {
  return generate(
      n, [] { return affine<T>(static_cast<T>(generator() | 1), static_cast<T>(generator())); });
}

/// An element of any size, ordered by its key alone.
template <int Words>
struct record {
  static record random(std::uint64_t keys) {
    record made = {};
    made.key = static_cast<int>(generator() % keys);
    std::ranges::generate(made.rest, [] { return static_cast<unsigned>(generator()); });
    return made;
  }
  bool operator==(const record&) const = default;
  bool operator<(const record& other) const { return key < other.key; }

  int key;
  unsigned rest[Words - 1];
};

/// `to_host`, also for a type that has no default constructor.
template <class T>
std::vector<T> download(const kiln::device_array<T>& array, std::vector<T> room) {
  kiln::copy(array, room);
  return room;
}

template <class T>
std::vector<T> first_of(const kiln::device_array<T>& array, index_t count) {
  return kiln::to_host(array.slice(kiln::range{0, count}));
}
