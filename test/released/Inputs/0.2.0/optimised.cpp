// Kernels on pointers, each in a fat binary of its own. All arrays lie in one allocation, so only
// their reach keeps them apart.
#include "added.hpp"

namespace released {
namespace {

using word = unsigned;
constexpr int side = 64, count = side * side;

[[kiln::kernel]] void multiply(word* c, const word* a, const word* b, int n) {
  const auto [x, y] = kiln::grid<2>();
  if (x >= n || y >= n)
    return;
  word sum = 0;
  for (int k = 0; k < n; ++k)
    sum += a[y * n + k] * b[k * n + x];
  c[y * n + x] = sum;
}

[[kiln::kernel]] void dot_rows(word* c, const word* a, const word* b, int n) {
  if (const kiln::index_t i = kiln::grid(); i < n)
    for (int k = 0; k < n; ++k)
      c[i] += a[i * n + k] * b[k];
}

[[kiln::kernel]] void add_bias(word* c, const word* a, const word* b, int n) {
  if (const auto i = static_cast<int>(kiln::grid()); i < n * n)
    c[i] = a[i] + b[i / n];
}

/// Each thread adds to its elements the sum of those of the thread opposite.
[[kiln::kernel]] void add_opposite(word* c, const word* a, const word* /*b*/, int n) {
  [[kiln::shared]] static word sums[128];
  const kiln::index_t first = kiln::thread_idx().x, step = kiln::block_dim().x;
  word sum = 0;
  for (kiln::index_t j = first; j < n * n; j += step)
    sum += a[j];
  sums[first] = sum;
  kiln::syncthreads();
  sum = sums[step - 1 - first];
  for (kiln::index_t j = first; j < n * n; j += step)
    c[j] = a[j] + sum;
}

word input(int at) { return at * 2654435761U; }
word a_at(int at) { return input(count + at); }
word b_at(int at) { return input(2 * count + at); }

template <class Kernel, class Expected>
void check(Kernel kernel, const kiln::launch_config& config, void (*launched)(), Expected result) {
  std::vector<word> expected(3 * count);
  for (int at = count; at < 3 * count; ++at)
    expected[at] = input(at);
  auto memory = kiln::to_device(expected);
  word* const c = memory.data();
  kiln::launch(kernel, config, c, c + count, c + 2 * count, side);
  launched();
  for (int at = 0; at < count; ++at)
    expected[at] = result(at);
  EXPECT(kiln::to_host(memory) == expected);
}

} // namespace

void check_optimised(void (*launched)()) {
  check(multiply, {{side / 16, side / 16}, {16, 16}}, launched, [](int at) {
    word sum = 0;
    for (int k = 0; k < side; ++k)
      sum += a_at(at / side * side + k) * b_at(k * side + at % side);
    return sum;
  });
  check(dot_rows, {1, side}, launched, [](int at) {
    word sum = 0;
    for (int k = 0; k < side && at < side; ++k)
      sum += a_at(at * side + k) * b_at(k);
    return sum;
  });
  check(add_bias, {count / 128, 128}, launched, [](int at) { return a_at(at) + b_at(at / side); });
  check(add_opposite, {1, 128}, launched, [](int at) {
    word sum = 0;
    for (int j = 127 - at % 128; j < count; j += 128)
      sum += a_at(j);
    return a_at(at) + sum;
  });
}

} // namespace released
