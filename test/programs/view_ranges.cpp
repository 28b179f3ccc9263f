// Views as ranges, their other shapes and types, and `parallel_for` over ranges of indices.
// RUN: %kiln -O2 -Wall -Wextra -Werror %s %link -o %t && %run %t
// RUN: %gxx -DHOST_ONLY -Wall -Wextra -Werror -fsyntax-only %s
#include "check.hpp"

#include <kiln/kiln.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <ranges>
#include <vector>

using kiln::index_t;
using kiln::view;
using ints = std::vector<int>;

static_assert(std::ranges::view<view<int>> && std::ranges::random_access_range<view<int>>);
static_assert(std::ranges::borrowed_range<view<const int>>);
static_assert(std::ranges::contiguous_range<view<int, 2, kiln::c_order>>);
static_assert(!std::ranges::range<view<int, 2>>);

static void on_the_host() {
  ints numbers = {0, 1, 2, 3, 4, 5};
  const view<int, 1, kiln::c_order> all(numbers.data(), 6);
  const auto backwards = all.slice(kiln::range{5, -1, -2});
  CHECK_EQ(ints(backwards.begin(), backwards.end()), ints{5, 3, 1});
  CHECK_EQ((backwards + 1)(0), 3);
  CHECK_EQ((backwards + 1).size(), 2);
  CHECK_EQ((all + 7).size(), 0);
  std::ranges::sort(backwards);
  CHECK_EQ(numbers, ints{0, 5, 2, 3, 4, 1});

  CHECK_EQ(all.reshaped(2, 3)(1, 0), 3);
  CHECK_EQ(backwards.reshaped(1, 3)(0, 2), 5);
  CHECK_THROWS(all.reshaped(4, 2), "as many elements as before");
  CHECK_EQ(all.reinterpreted<std::int16_t>().size(), 12);
  CHECK_THROWS(backwards.reinterpreted<char>(), "contiguous");
  CHECK_THROWS((all + 1).reinterpreted<std::int64_t>(), "whole number");
  CHECK_THROWS((all.slice(kiln::range{1, 5})).reinterpreted<std::int64_t>(), "aligned");
}

#ifndef HOST_ONLY

static void in_kernels() {
  auto table = kiln::to_device({3, 1, 2, 9, 7, 8}).reshaped(2, 3);
  auto sums = kiln::zeros<int>(3);
  kiln::parallel_for(2, [&](index_t row) { std::ranges::reverse(table.slice(row, kiln::all)); });
  kiln::parallel_for(3, [&](index_t column) {
    for (const int doubled :
         table.slice(kiln::all, column) | std::views::transform([](int x) { return 2 * x; }))
      sums(column) += doubled;
  });
  CHECK_EQ(kiln::to_host(sums), ints{20, 16, 24});
  CHECK_EQ(kiln::read_element(table.transposed(), 2, 1), 9);
  CHECK_THROWS(kiln::read_element(table, 2, 0), "2");

  const auto one = kiln::to_device({1.f});
  kiln::parallel_for(
      1, [&](index_t) { sums(0) = one.view().reinterpreted<int>().reshaped(1, 1)(0, 0); });
  CHECK_EQ(kiln::read_element(sums, 0), 0x3f800000);
}

template <class Indices>
static ints marked(const Indices& indices) {
  auto marks = kiln::zeros<int>(6);
  kiln::parallel_for(indices, [&](index_t i) { ++marks(i); });
  return kiln::to_host(marks);
}

static void loops() {
  CHECK_EQ(marked(kiln::range{1, 5}), ints{0, 1, 1, 1, 1, 0});
  CHECK_EQ(marked(kiln::range{5, 0, -2}), ints{0, 1, 0, 1, 0, 1});
  CHECK_EQ(marked(kiln::range{4, 2}), ints(6));
  CHECK_EQ(marked(std::views::iota(2, 4)), ints{0, 0, 1, 1, 0, 0});
  CHECK_EQ(marked(kiln::to_device({5, 0})), ints{1, 0, 0, 0, 0, 1});
  CHECK_THROWS(marked(kiln::range{0, 4, 0}), "step");
}

#endif

int main() {
  on_the_host();
#ifndef HOST_ONLY
  in_kernels();
  loops();
#endif
}
