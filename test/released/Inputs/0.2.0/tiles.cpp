// A pipelined product, whose launch passes tensor maps if the matrices allow.
#include "added.hpp"

#include <kiln/tile.hpp>

namespace released {
namespace {

using kiln::bfloat16, kiln::view;

[[kiln::kernel, kiln::launch_bounds(128)]]
void product(view<const bfloat16, 2> a, view<const bfloat16, 2> b, view<float, 2> c) {
  const auto [i, j] = kiln::grouped_block();
  kiln::tile<float, 64, 64> sums;
  for (auto [left, right] :
       kiln::pipeline<2>(kiln::tiles<64, 64>(a).row(i), kiln::tiles<64, 64>(b).column(j)))
    mma(sums, left, right);
  store(c, {i * 64, j * 64}, sums);
}

void check_product(int n) {
  const auto element = [](int at) { return static_cast<float>(at * at % 7 - 3); };
  std::vector<bfloat16> values(n * n);
  std::vector<float> expected(n * n);
  for (int at = 0; at < n * n; ++at) {
    values[at] = bfloat16(element(at));
    for (int k = 0; k < n; ++k)
      expected[at] += element(at / n * n + k) * element(k * n + at % n);
  }
  const auto a = kiln::to_device(values).reshaped(n, n);
  auto c = kiln::zeros<float>(n, n);
  kiln::launch(product, {{2, 2}, 128}, a, a, c);
  EXPECT(kiln::to_host(c) == expected);
}

} // namespace

void check_tiles() {
  check_product(72);
  check_product(67);
}

} // namespace released
