// `reduce_by_key` and `segmented_reduce` agree with plain loops.
// RUN: %kiln -O2 -Wall -Wextra -Werror %s %link -o %t && %run %t
#include "Inputs/samples.hpp"

using map = affine<unsigned>;

/// Offsets from 0 to `n`. Some segments are empty, and some much longer than `typical`.
static std::vector<long> random_offsets(index_t n, index_t typical) {
  std::vector<long> offsets = {0};
  while (offsets.back() < n) {
    const index_t most = generator() % 200 == 0 ? 100 * typical : 2 * typical;
    offsets.push_back(
        std::min<long>(n, offsets.back() + static_cast<long>(generator() % (most + 1))));
  }
  return offsets;
}

template <class T, class Op>
static void by_key(const std::vector<T>& values, index_t typical, Op op) {
  const auto n = static_cast<index_t>(values.size());
  const std::vector<long> offsets = random_offsets(n, typical);
  std::vector<short> keys, expected_keys;
  std::vector<T> expected;
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    if (offsets[s] == offsets[s + 1])
      continue;
    expected_keys.push_back(static_cast<short>(expected.size() % 3));
    keys.resize(offsets[s + 1], expected_keys.back());
    expected.push_back(std::accumulate(values.begin() + offsets[s] + 1,
                                       values.begin() + offsets[s + 1], values[offsets[s]], op));
  }
  auto out_keys = kiln::zeros<short>(expected.size());
  kiln::device_array<T> out_values(expected.size());
  CHECK_EQ(
      kiln::reduce_by_key(kiln::to_device(keys), kiln::to_device(values), out_keys, out_values, op),
      expected.size());
  CHECK_EQ(kiln::to_host(out_keys), expected_keys);
  CHECK_EQ(download(out_values, expected), expected);
}

template <class T, class Op>
static void by_offsets(const std::vector<T>& values, index_t typical, T init, Op op) {
  const auto n = static_cast<index_t>(values.size());
  std::vector<long> offsets = random_offsets(n, typical);
  if (offsets.size() > 4 && generator() % 2)
    offsets = {offsets.begin() + 1, offsets.end() - 1};
  offsets.push_back(offsets.back());
  std::vector<T> expected;
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s)
    expected.push_back(
        std::accumulate(values.begin() + offsets[s], values.begin() + offsets[s + 1], init, op));
  kiln::device_array<T> out(expected.size());
  kiln::segmented_reduce(kiln::to_device(values), kiln::to_device(offsets), out, init, op);
  CHECK_EQ(download(out, expected), expected);
}

static void bad_offsets() {
  const auto ones = kiln::to_device(std::vector(20'000, 1));
  auto out = kiln::zeros<int>(3);
  kiln::segmented_reduce(ones, kiln::to_device({-5, 10, 30'000, 1 << 30}), out, 0);
  CHECK_EQ(kiln::to_host(out), std::vector{10, 19'990, 0});

  auto guarded = kiln::zeros<int>(1002);
  auto offsets = random_below<int>(1001, 40'000);
  for (int& each : offsets)
    each -= 10'000;
  kiln::segmented_reduce(ones, kiln::to_device(offsets), guarded.slice(kiln::range{1, 1001}), 1);
  CHECK_EQ(kiln::read_element(guarded, 0), 0);
  CHECK_EQ(kiln::read_element(guarded, 1001), 0);
}

int main() {
  constexpr auto then = kiln::operation<compose<unsigned>>;
  for (const index_t typical : {1, 37, 300, 20'000}) {
    const index_t tiles = typical == 37 ? 3 : 33;
    for (const index_t n : lengths(gpu_policy::runs(sizeof(map)), tiles))
      by_key(random_maps<unsigned>(n), typical, then);
    for (const index_t n : lengths(gpu_policy::segments(sizeof(map)), tiles))
      by_offsets(random_maps<unsigned>(n), typical, map(3, 4), then);
  }
  for (const index_t n : lengths(gpu_policy::runs(sizeof(int)), 3))
    by_key(random_below<int>(n, 100), 5, std::plus<>());
  for (const index_t n : lengths(gpu_policy::segments(sizeof(int)), 3))
    by_offsets(random_below<int>(n, 100), 5, 7, std::plus<>());
  bad_offsets();
}
