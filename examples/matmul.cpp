// A network's linear layer on tensor cores: y = relu(x * transpose(w) + bias), in bfloat16.
// Build it for sm_90a to use all that Hopper has. Usage: matmul [ROWS [COLUMNS [DEPTH]]]

#include <kiln/kiln.hpp>
#include <kiln/tile.hpp>

#include <cstdio>
#include <cstdlib>
#include <vector>

using kiln::bfloat16, kiln::index_t, kiln::view;
using matrix = view<const bfloat16, 2>;

// An ordinary function. The kernel maps it over a tile, and the host calls it too.
float relu(float value) { return value > 0 ? value : 0; }

// A block computes 128 × 256 elements of y. Each of its two warpgroups keeps half in registers.
template <int Rows, int Columns>
void compute_half(matrix x, matrix w, view<const float> bias, view<bfloat16, 2> y) {
  const auto [i, j] = kiln::grouped_block();
  const int down = Rows < 128 ? kiln::warpgroup() : 0;
  const int across = Columns < 256 ? kiln::warpgroup() : 0;

  kiln::tile<float, Rows, Columns> sums;
  for (auto [a, b] :
       kiln::pipeline<4>(kiln::tiles<128, 64>(x).row(i), kiln::tiles<256, 64>(w).row(j)))
    mma(sums, a.rows<Rows>(down), transposed(b.rows<Columns>(across)));

  const kiln::position at = {i * 128 + index_t{down} * Rows, j * 256 + index_t{across} * Columns};
  sums += kiln::load<1, Columns>(bias, at.column);
  store(y, at, cast<bfloat16>(map(sums, relu)));
}

[[kiln::kernel, kiln::launch_bounds(256)]]
void linear(matrix x, matrix w, view<const float> bias, view<bfloat16, 2> y) {
  // Hopper's own instructions are fastest on wide halves, and the older ones on square halves.
  if (kiln::target::is_exact())
    compute_half<64, 256>(x, w, bias, y);
  else
    compute_half<128, 128>(x, w, bias, y);
}

// Multiples of a quarter, whose products add up exactly in any order.
template <class T>
std::vector<T> random_quarters(index_t count) {
  static std::uint32_t state = 1;
  std::vector<T> values(count);
  for (T& value : values) {
    state = state * 1664525 + 1013904223;
    value = static_cast<float>(static_cast<int>(state >> 28) - 8) / 4;
  }
  return values;
}

int main(int argc, char** argv) try {
  const auto size = [&](int position, index_t otherwise) {
    return argc > position ? std::strtoll(argv[position], nullptr, 10) : otherwise;
  };
  const index_t rows = size(1, 4096), columns = size(2, rows), depth = size(3, columns);
  auto y = kiln::empty<bfloat16>(rows, columns);
  const auto x = random_quarters<bfloat16>(rows * depth);
  const auto w = random_quarters<bfloat16>(columns * depth);
  const auto bias = random_quarters<float>(columns);
  const auto device_x = kiln::to_device(matrix(x.data(), rows, depth));
  const auto device_w = kiln::to_device(matrix(w.data(), columns, depth));
  const auto device_bias = kiln::to_device(bias);

  const kiln::launch_config shape{.grid = {(columns + 255) / 256, (rows + 127) / 128},
                                  .block = 256};
  kiln::event start, stop;
  kiln::launch(linear, shape, device_x, device_w, device_bias, y); // loads the kernel
  start.record();
  kiln::launch(linear, shape, device_x, device_w, device_bias, y);
  stop.record();
  const double milliseconds = kiln::elapsed_ms(start, stop);

  // The host checks all of a small result, and a sample of a large one.
  const std::vector<bfloat16> result = kiln::to_host(y);
  int wrong = 0;
  for (index_t at = 0; at < y.size(); at += y.size() / 100'000 | 1) {
    float sum = bias[at % columns];
    for (index_t k = 0; k < depth; ++k)
      sum += float{x[at / columns * depth + k]} * w[at % columns * depth + k];
    wrong += result[at] != bfloat16(relu(sum));
  }
  std::printf("%.3f ms, %.1f TFLOP/s, %d wrong\n", milliseconds,
              2e-9 * static_cast<double>(y.size() * depth) / milliseconds, wrong);
  return wrong == 0 ? 0 : 1;
} catch (const kiln::error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
