// Bad arguments are refused before anything is written.
// RUN: %kiln -O2 -Wall -Wextra -Werror %s %link -o %t && %run %t
#include "Inputs/samples.hpp"

using kiln::range;

int main() {
  const std::vector<int> start = {5, 4, 3, 2, 1, 0};
  auto x = kiln::to_device(start), y = kiln::to_device(start), brief = kiln::to_device({9, 9});
  auto count = kiln::zeros<index_t>(1);
  const auto same = [](int value) { return value; };
  const auto always = [](int) { return true; };
  const auto front = x.slice(range{0, 4}), back = x.slice(range{2, 6});

  CHECK_THROWS(kiln::transform(x, brief, same),
               "kiln::transform: 'out' has 2 elements, but needs at least 6");
  CHECK_THROWS(kiln::inclusive_scan(x, brief), "kiln::inclusive_scan: 'out' has 2");
  CHECK_THROWS(kiln::copy_if(x, brief, always),
               "kiln::copy_if: 'out' has 2 elements, but needs at least 6");
  CHECK_THROWS(kiln::copy_if_into(count, x, brief, always), "kiln::copy_if_into: 'out' has 2");
  CHECK_THROWS(kiln::reduce_by_key(x, x, y, brief),
               "'out_values' has 2 elements, but needs at least 6");
  CHECK_THROWS(kiln::merge(x, brief, y), "kiln::merge: 'out' has 6 elements, but needs at least 8");
  CHECK_THROWS(kiln::lower_bound(x, y, brief), "kiln::lower_bound: 'out' has 2");
  CHECK_THROWS(kiln::count_if_into(count.slice(range{0, 0}), x, always), "'out' has 0 elements");
  CHECK_THROWS(kiln::lower_bound(std::views::iota(0, 300), x, kiln::zeros<char>(6)),
               "cannot hold every position");
  CHECK_THROWS(kiln::histogram(std::views::iota(0, 300), kiln::zeros<char>(6)),
               "cannot hold every count");

  CHECK_THROWS(kiln::sort_by_key(x, brief),
               "kiln::sort_by_key: 'values' has 2 elements, but needs 6");
  CHECK_THROWS(kiln::reduce_by_key(brief, x, y, y), "'values' has 6 elements, but needs 2");
  CHECK_THROWS(kiln::segmented_reduce(x, y, brief, 0), "'offsets' has 6 elements, but needs 3");

  CHECK_THROWS(kiln::transform(front, back, same),
               "'out' overlaps 'in' without having the same elements in the same order");
  CHECK_THROWS(
      kiln::inclusive_scan(x.view() | std::views::reverse | std::views::transform(same), x),
      "'out' overlaps 'in'");
  CHECK_THROWS(kiln::transform(x.view().reshaped(2, 3).transposed(), x, same),
               "'out' overlaps 'in'");
  CHECK_THROWS(
      kiln::transform(x.view() | std::views::reverse, kiln::zip(x, y) | std::views::keys, same),
      "'out' overlaps 'in'");
  CHECK_THROWS(kiln::copy_if(x, x, always),
               "kiln::copy_if: 'out' overlaps 'in'; give it memory of its own");
  CHECK_THROWS(kiln::partition_copy(x, y, y, always), "'out_false' overlaps 'out_true'");
  CHECK_THROWS(kiln::sort_by_key(front, back), "'values' overlaps 'keys'");
  CHECK_THROWS(kiln::sort(kiln::zip(x, x)), "the parts of 'keys' overlap each other");
  CHECK_THROWS(kiln::histogram(x, back), "'counts' overlaps 'bins'");
  CHECK_THROWS(kiln::merge(brief, front, x), "'out' overlaps 'second'");
  const kiln::view<int> repeated(x.data(), kiln::detail::geometry<1>{{6}, {0}});
  CHECK_THROWS(kiln::sort(repeated), "the elements of 'keys' overlap each other");

  kiln::device_array<std::byte> scratch(10);
  CHECK_THROWS(kiln::sort(x, {}, scratch),
               "kiln::sort: 'scratch' has 10 elements, but needs at least");
  CHECK_THROWS(kiln::sort(x, {}, x.view().reinterpreted<std::byte>()), "'scratch' overlaps 'keys'");

  CHECK_EQ(kiln::to_host(x), start);
  CHECK_EQ(kiln::to_host(y), start);
  CHECK_EQ(kiln::to_host(brief), std::vector{9, 9});

  // These only look as if they overlapped.
  kiln::transform(x.slice(range{0, 6, 2}), x.slice(range{1, 6, 2}), same);
  kiln::inclusive_scan(x.view() | std::views::transform(same), x);
  CHECK_EQ(kiln::to_host(x), std::vector{5, 10, 13, 16, 17, 18});
}
