// Arrays, views of any layout, spans, the standard's views and `zip`, as inputs and outputs.
// RUN: %gxx -Wall -Wextra -Werror -fsyntax-only -include kiln/algorithm.hpp -x c++ /dev/null
// RUN: %kiln -O0 -fplugin-arg-kiln-checked %s %link -o %t.checked && %run %t.checked
// RUN: %kiln -O2 -Wall -Wextra -Werror %s %link -o %t && %run %t
#include "Inputs/samples.hpp"

#include <span>

using kiln::all, kiln::range;
using std::vector, std::views::iota, std::views::transform;

static_assert(
    std::ranges::random_access_range<kiln::zip_view<kiln::view<const int>, kiln::view<float>>>);
static_assert(std::ranges::view<kiln::zip_view<kiln::view<int>>>);

static void views() {
  auto table = kiln::zeros<int>(3, 4);
  kiln::transform(iota(0, 12), table.transposed(), [](int i) { return i; });
  CHECK_EQ(kiln::to_host(table), vector{0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11});
  // The halves of a table lie between each other, but do not overlap.
  kiln::inclusive_scan(table.slice(all, range{0, 2}), table.slice(all, range{2, 4}));
  CHECK_EQ(kiln::to_host(table), vector{0, 3, 0, 3, 1, 4, 4, 8, 2, 5, 10, 15});
  kiln::fill(table.slice(range{2, -1, -2}, 0), 7.5);
  CHECK_EQ(kiln::to_host(table.slice(all, 0)), vector{7, 1, 7});
  CHECK_EQ(kiln::argmax(table), 11);

  const std::span<int> row(table.data() + 4, 4);
  kiln::sort(row | std::views::reverse);
  CHECK_EQ(kiln::to_host(table.slice(1, all)), vector{8, 4, 4, 1});
  kiln::transform(table.view() | std::views::drop(10), table.view() | std::views::take(2),
                  std::negate<>());
  CHECK_EQ(kiln::to_host(table.slice(0, all)), vector{-10, -15, 0, 3});
}

static float product(int a, float b) { return static_cast<float>(a) * b; }

static void zips() {
  auto whole = kiln::to_device({3, 1, 3, 2});
  auto parts = kiln::to_device({.5f, 2.f, .25f, 1.f});
  auto out = kiln::zeros<float>(4);
  kiln::transform(kiln::zip(whole, parts), out, product);
  CHECK_EQ(kiln::to_host(out), vector{1.5f, 2.f, .75f, 2.f});
  const auto products = kiln::zip(whole, parts) | transform([](auto both) {
                          return product(std::get<0>(both), std::get<1>(both));
                        });
  CHECK_EQ(kiln::reduce(products, 0, std::plus<>()), 6.25f);

  auto places = kiln::zeros<int>(2);
  CHECK_EQ(kiln::copy_if(kiln::zip(iota(0), whole), kiln::zip(places, out.slice(range{0, 2})),
                         [](int, int value) { return value == 3; }),
           2);
  CHECK_EQ(kiln::to_host(places), vector{0, 2});
  kiln::sort(kiln::zip(whole, parts));
  CHECK_EQ(kiln::to_host(parts), vector{2.f, 1.f, .25f, .5f});
  CHECK_THROWS(kiln::zip(whole, places), "the ranges of a kiln::zip must have the same length");
}

static void computed_references() {
  struct point {
    int x, y;
  };
  auto points = kiln::to_device<point>({{3, 0}, {1, 0}, {2, 0}});
  const auto xs = points.view() | transform([](point& each) -> int& { return each.x; });
  const auto ys = points.view() | transform(&point::y);
  kiln::exclusive_scan(xs, ys, 0);
  kiln::sort_by_key(xs, ys);
  auto out = kiln::zeros<int>(3);
  const auto order = kiln::to_device({2, 0, 1});
  kiln::transform(ys, order.view() | transform([&](int i) -> int& { return out(i); }),
                  std::identity());
  CHECK_EQ(kiln::to_host(out), vector{4, 0, 3});
}

static void captures_in_zips() {
  auto keys = kiln::to_device({3, 1, 2}), values = kiln::to_device({30, 10, 20});
  const auto order = kiln::to_device({2, 0, 1});
  const auto through = [&](kiln::device_array<int>& array) {
    return order.view() | transform([&](int i) -> int& { return array(i); });
  };
  kiln::sort_by_key(through(keys), through(values));
  CHECK_EQ(kiln::to_host(values), vector{20, 30, 10});
  const auto doubled =
      keys.view() | transform([factor = 2](int key) mutable { return key * factor; });
  CHECK_EQ(kiln::count_if(kiln::zip(doubled, values), [](int a, int b) { return 5 * a == b; }), 3);
}

static void orders() {
  const float nan = __builtin_nanf("");
  auto keys = kiln::to_device({3.f, nan, 1.f, nan, 2.f});
  auto ids = kiln::to_device({0, 4, 2, 3, 1});
  kiln::sort(kiln::zip(keys, ids));
  CHECK_EQ(kiln::to_host(ids), vector{2, 1, 0, 3, 4});

  auto wide = kiln::zeros<long>(4);
  kiln::merge(kiln::to_device({-2, 3}), kiln::to_device({1U, 5U}), wide);
  CHECK_EQ(kiln::to_host(wide), vector{-2L, 1L, 3L, 5L});
  auto fine = kiln::zeros<double>(3);
  const auto whole = kiln::to_device({1, 2});
  const auto broken = kiln::to_device({1.5});
  kiln::merge(kiln::zip(whole), kiln::zip(broken), kiln::zip(fine));
  CHECK_EQ(kiln::to_host(fine), vector{1., 1.5, 2.});
}

int main() {
  captures_in_zips();
  orders();
  views();
  zips();
  computed_references();
}
