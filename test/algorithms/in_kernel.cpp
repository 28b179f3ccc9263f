// `warp_scan`, `block_scan` and `block_sort`, in blocks of any shape.
// RUN: %kiln -O2 -Wall -Wextra -Werror -Wno-deprecated-declarations %s %link -o %t && %run %t
#include "Inputs/samples.hpp"

using map = affine<unsigned>;

static index_t rank() { return kiln::thread_idx().y * kiln::block_dim().x + kiln::thread_idx().x; }

[[kiln::kernel]] void scans(kiln::view<map, 2> out, kiln::view<const map> in,
                            kiln::view<const char> ends) {
  const index_t i = rank();
  if (ends(i))
    return;
  out(i, 0) = kiln::warp_scan(in(i), compose<unsigned>);
  out(i, 1) = kiln::warp_scan(in(i), map(3, 4), compose<unsigned>);
  out(i, 2) = kiln::block_scan(in(i), compose<unsigned>);
  out(i, 3) = kiln::block_scan(in(i), map(3, 4), compose<unsigned>);
}

static void check_scans(kiln::dims block, bool some_end) {
  const index_t n = block.x * block.y;
  const std::vector<map> values = random_maps<unsigned>(n);
  const auto ends = generate(n, [=, i = 0]() mutable -> char {
    return some_end && (i++ / 32 == 1 || generator() % 3 == 0);
  });
  std::vector<map> expected;
  map of_warp(1, 0), of_block(1, 0);
  for (index_t i = 0; i < n; ++i) {
    of_warp = i % 32 == 0 ? map(1, 0) : of_warp;
    for (map* total : {&of_warp, &of_block}) {
      const map before = compose(map(3, 4), *total);
      *total = ends[i] ? *total : compose(*total, values[i]);
      expected.insert(expected.end(), {ends[i] ? map(0, 0) : *total, ends[i] ? map(0, 0) : before});
    }
  }
  auto out = kiln::zeros<map>(4 * n);
  kiln::launch(scans, {.grid = 1, .block = block}, out.view().reshaped(n, 4),
               kiln::to_device(values), kiln::to_device(ends));
  CHECK_EQ(download(out, expected), expected);
}

static bool by_tens(int a, int b) { return a / 10 < b / 10; }

template <int Items>
[[kiln::kernel]] void sort_items(kiln::view<int, 2> x) {
  int items[Items];
  for (int k = 0; k < Items; ++k)
    items[k] = x(rank(), k);
  if constexpr (Items == 1)
    items[0] = kiln::block_sort(items[0], by_tens);
  else
    kiln::block_sort(items, by_tens);
  for (int k = 0; k < Items; ++k)
    x(rank(), k) = items[k];
}

template <int Items>
static void check_sort(kiln::dims block) {
  std::vector<int> values = random_below<int>(block.x * block.y * Items, 1000);
  auto x = kiln::to_device(values).reshaped(block.x * block.y, Items);
  kiln::launch(sort_items<Items>, {.grid = 1, .block = block}, x);
  std::ranges::stable_sort(values, by_tens);
  CHECK_EQ(kiln::to_host(x), values);
}

[[kiln::kernel]] void sort_in_small_block(float* x) { x[rank()] = kiln::block_sort<32>(x[rank()]); }

int main() {
  for (const kiln::dims block : {kiln::dims{1}, {31}, {32}, {96}, {7, 19}, {1024}}) {
    check_scans(block, false);
    check_scans(block, true);
    check_sort<1>(block);
    check_sort<4>(block);
    check_sort<7>(block);
  }
  auto x = kiln::zeros<float>(64);
  kiln::launch(sort_in_small_block, {.grid = 1, .block = 64}, x.data());
  CHECK_THROWS(kiln::synchronize(), "kiln::block_sort needs every thread of the block");
}
