// Finds the median of each row of a table. The rows are sorted by CUB's BlockRadixSort, which is
// compiled at the first launch and linked into the kernel.
#include <kiln/kiln.hpp>
#include <kiln/linkable_code.hpp>

#include "block_sort.hpp"

#include <algorithm>
#include <cstdio>
#include <random>

constexpr char cub_source[] = R"(
  #include <cub/block/block_radix_sort.cuh>

  extern "C" __device__ void block_sort(float (&keys)[SORT_KEYS]) {
    using sorter = cub::BlockRadixSort<float, SORT_THREADS, SORT_KEYS>;
    __shared__ sorter::TempStorage storage;
    sorter(storage).Sort(keys);
  }
)";

[[kiln::kernel]] void row_medians(kiln::view<const float, 2> table, kiln::view<float> medians) {
  const int row = kiln::block_idx().x;
  const int thread = kiln::thread_idx().x;
  float keys[keys_per_thread];
  for (int i = 0; i < keys_per_thread; ++i)
    keys[i] = table(row, i * threads + thread);
  block_sort(keys);
  if (thread == threads / 2)
    medians(row) = keys[0];
}

int main() try {
  kiln::link("block_sort",
             kiln::linkable_code(kiln::code_kind::cuda_source, cub_source, "block_sort.cu")
                 .with_options({"-DSORT_THREADS=" + std::to_string(threads),
                                "-DSORT_KEYS=" + std::to_string(keys_per_thread)}));

  constexpr int rows = 64;
  std::vector<float> values(std::size_t{rows} * keys_per_block);
  std::mt19937 engine(1); // NOLINT(bugprone-random-generator-seed)
  std::ranges::generate(values, [&] { return std::normal_distribution<float>()(engine); });

  auto table = kiln::empty<float>(rows, keys_per_block);
  kiln::copy(values, kiln::device_view(table.data(), table.size()));
  auto medians = kiln::empty<float>(rows);
  kiln::launch(row_medians, {.grid = rows, .block = threads}, table, medians);

  int wrong = 0;
  auto row = values.begin();
  for (const float median : kiln::to_host(medians)) {
    std::nth_element(row, row + keys_per_block / 2, row + keys_per_block);
    wrong += median == row[keys_per_block / 2] ? 0 : 1;
    row += keys_per_block;
  }
  std::printf("%d of %d medians are right\n", rows - wrong, rows);
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
