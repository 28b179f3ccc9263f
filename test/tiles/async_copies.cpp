// Copies of any size and alignment have arrived when their barrier's phase is complete.
// RUN: %sm_90 %s %link -o %t && %run %t
// RUN: %sm_80 %s %link -o %t.80 && %run_device %t.80
// RUN: %sm_75 %s %link -o %t.75 && %run_device %t.75
#include "check.hpp"

#include <kiln/async_copy.hpp>
#include <kiln/kiln.hpp>

#include <vector>

using kiln::index_t;

constexpr int threads = 64, phases = 5, most = 40;

// Each thread copies a piece, and then reads that of a thread in the other warp.
[[kiln::kernel]] void relay(const short* from, int shift, int count, kiln::view<int> sums) {
  [[kiln::shared]] alignas(16) static short pieces[2][threads][most + 8];
  [[kiln::shared]] static kiln::async_barrier full;
  const index_t t = kiln::thread_idx().x;
  if (t == 0)
    full.init(threads);
  kiln::syncthreads();
  for (int phase = 0; phase < phases; ++phase) {
    kiln::copy_async(from + (phase * threads + t) * most, &pieces[phase % 2][t][shift], count,
                     full);
    full.arrive();
    full.wait(phase);
    for (int i = 0; i < count; ++i)
      sums(t) += pieces[phase % 2][threads - 1 - t][shift + i] * (i + 1);
  }
}

int main() {
  std::vector<short> numbers(phases * threads * most);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = static_cast<short>(i * 7 % 1001);
  const auto from = kiln::to_device(numbers);
  for (const int shift : {0, 1, 2, 8})
    for (const int count : {0, 1, 6, 8, most}) {
      auto sums = kiln::zeros<int>(threads);
      kiln::launch(relay, {.block = threads}, from.data(), shift, count, sums);
      std::vector<int> expected(threads);
      for (int piece = 0; piece < phases * threads; ++piece)
        for (int i = 0; i < count; ++i)
          expected[threads - 1 - piece % threads] += numbers[piece * most + i] * (i + 1);
      CHECK_EQ(kiln::to_host(sums), expected);
    }
}
