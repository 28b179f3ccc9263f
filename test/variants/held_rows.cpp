// RUN: %kiln -O2 %s %link -o %t && %run_device KILN_LOG=launch %t
// Threads that keep their row in registers leave the bytes that the general kernel does, whether
// the row is empty, ragged, or longer than the registers.

#include "Inputs/twins.hpp"

#include <kiln/detail/variant_probe.hpp>

using kiln::index_t;
using kiln::view;
using word = std::uint32_t;

int first() { return static_cast<int>(kiln::thread_idx().x); }
int step() { return static_cast<int>(kiln::block_dim().x); }

void softmax(float* to, const std::uint16_t* from, int length) {
  const int start = static_cast<int>(kiln::block_idx().x) * length;
  const auto at = [&](int j) { return static_cast<float>(from[start + j]) / 8192; };
  float most = 0, sum = 0;
  for (int j = first(); j < length; j += step())
    most = kiln::fmax(most, at(j));
  most = kiln::block_reduce(most, [](float a, float b) { return kiln::fmax(a, b); });
  for (int j = first(); j < length; j += step())
    sum += kiln::exp(at(j) - most);
  sum = kiln::block_reduce(sum, [](float a, float b) { return a + b; });
  for (int j = first(); j < length; j += step())
    to[start + j] = kiln::exp(at(j) - most) * sum;
}

/// Each round has another row, and reads back what its first loop wrote.
void rounds(view<word> to, view<const word> from, int length) {
  word sum = 1;
  for (int round = 0; round < 1 + length / 4 % 3; ++round) {
    for (int j = first(); j < length; j += step())
      to(j) += sum = 3 * sum + from(round * length + j);
    kiln::syncthreads();
    for (int j = first(); j < length; j += step())
      to(j) = to(j) * 5 + (from(round * length + j) ^ sum);
  }
}

/// The second loop runs even where the first does not, and so must load for itself.
void first_is_optional(view<word> to, view<const word> from, int length) {
  word sum = 0;
  if (length % 8 == 0)
    for (int j = first(); j < length; j += step())
      sum = 3 * sum + from(j);
  kiln::syncthreads();
  for (int j = first(); j < length; j += step())
    sum = 5 * sum + from(j);
  kiln::syncthreads();
  for (int j = first(); j < length; j += step())
    to(j) = from(j) - sum;
}

/// Without a barrier, blocks are merged too, and the launch passes the grid's width.
void over_grid(view<word> to, view<const word> from, int length) {
  word sum = 0;
  for (index_t j = kiln::grid(); j < length; j += kiln::gridsize())
    sum = 3 * sum + from(j);
  for (index_t j = kiln::grid(); j < length; j += kiln::gridsize())
    to(j) = from(j) - sum / length;
}

int main() {
  constexpr index_t second = twins::bytes / 8;
  twins test;
  kiln::detail::force_variant("held");
  for (int steps = 0; steps <= 20; ++steps) {
    for (const index_t fewer : {index_t{0}, 4 * test.between(1, 31)}) {
      const int length = std::max(0, 128 * steps - static_cast<int>(fewer));
      test.compare<softmax>("softmax", {2, 128}, [&](std::uint8_t* m, auto launch) {
        launch(reinterpret_cast<float*>(m), reinterpret_cast<const std::uint16_t*>(m + 4 * second),
               length);
      });
      const auto views = [&](std::uint8_t* m, auto launch) {
        launch(vector_at<word>(m, 0, length), vector_at<const word>(m, second, 3 * length), length);
      };
      test.compare<rounds>("rounds", {1, 128}, views);
      test.compare<first_is_optional>("optional", {1, 128}, views);
      test.compare<over_grid>("grid", {2, 64}, views);
    }
  }
  for (const char* name : {"softmax", "rounds", "optional", "grid"})
    test.expect(name, {"held"});
}
