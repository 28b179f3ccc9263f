// RUN: %kiln -O2 %s %link -o %t && %run_device KILN_LOG=launch KILN_VARIANTS=eager %t
// Pure PTX keeps every variant. Other PTX runs once for each of the user's threads, in its place.

#include "Inputs/twins.hpp"

#include <kiln/ptx.hpp>

using kiln::index_t;
using kiln::view;
using word = std::uint32_t;

word mixed(word a, word b) {
  if (!kiln::target::sm())
    return 0;
  const auto [low, high, is_less] =
      kiln::ptx<"mul.lo.u32 %0, %3, %4; mul.hi.u32 %1, %3, %4; setp.lt.u32 %2, %3, %4;", word, word,
                bool>(a, b);
  return is_less ? low : high;
}

void elementwise(view<word> y, view<const word> x, word factor) {
  if (const index_t i = kiln::grid(); i < y.size())
    y(i) = mixed(x(i), static_cast<word>(i)) + mixed(factor, 3);
}

void product(view<word, 2> c, view<const word, 2> a, view<const word, 2> b) {
  const auto [column, row] = kiln::grid<2>();
  if (row >= c.shape(0) || column >= c.shape(1) || !kiln::target::sm())
    return;
  word sum = 0;
  for (index_t k = 0; k < a.shape(1); ++k)
    kiln::ptx<"dp4a.u32.u32 %0, %1, %2, %0;">(kiln::ptx_inout(sum), a(row, k), b(k, column));
  c(row, column) = sum;
}

void rows(view<word> sums, view<const word, 2> a) {
  const index_t i = kiln::grid();
  if (i >= sums.size())
    return;
  word sum = 1;
  for (index_t k = 0; k < a.shape(1); ++k)
    sum += mixed(sum, a(i, k));
  sums(i) = sum;
}

void placed(view<word> y) {
  if (const index_t i = kiln::grid(); i < y.size() && kiln::target::sm())
    y(i) += kiln::ptx<"mov.u32 %0, %tid.x;", word>(kiln::effects::none);
}

/// The compiler sees no write but the last, and no read but the first.
void hidden_accesses(view<word> y, view<word> x) {
  const index_t i = kiln::grid();
  if (i >= y.size() || !kiln::target::sm())
    return;
  const word first = x(i);
  kiln::ptx<"red.add.u32 [%0], 3;">(&x(i));
  y(i) = x(i) - first;
  y(i) = kiln::ptx<"ld.u32 %0, [%1];", word>(&y(i)) + first;
}

int main() {
  twins test;
  for (int round = 0; round < 12; ++round) {
    const index_t n = test.one_of<index_t>({2048, 4099});
    const index_t shift = test.one_of<index_t>({0, 0, 1});
    const index_t side = test.one_of<index_t>({32, 64, 37});
    const auto y = [&](std::uint8_t* memory) { return vector_at<word>(memory, shift, n); };
    const auto x = [&](std::uint8_t* memory) { return vector_at<word>(memory, 8192, n); };
    const auto matrix = [&](std::uint8_t* memory, index_t which) {
      return matrix_at<word>(memory, 8192 * which, side, side, side);
    };
    const kiln::launch_config line{(n + 255) / 256, 256};
    test.compare<elementwise>("elementwise", line, [&](std::uint8_t* memory, auto launch) {
      launch(y(memory), view<const word>(x(memory)), word{7});
    });
    test.compare<product>("product", {{4, 4}, {16, 16}}, [&](std::uint8_t* memory, auto launch) {
      launch(matrix(memory, 0), view<const word, 2>(matrix(memory, 1)),
             view<const word, 2>(matrix(memory, 2)));
    });
    test.compare<rows>("rows", {1, 64}, [&](std::uint8_t* memory, auto launch) {
      launch(vector_at<word>(memory, 0, side), view<const word, 2>(matrix(memory, 1)));
    });
    test.compare<placed>("placed", line,
                         [&](std::uint8_t* memory, auto launch) { launch(y(memory)); });
    test.compare<hidden_accesses>(
        "hidden", line, [&](std::uint8_t* memory, auto launch) { launch(y(memory), x(memory)); });
  }
  test.expect("elementwise", {"merged"});
  test.expect("product", {"tiled", "regrouped"});
  test.expect("rows", {"wide", "deep"});
  for (const char* name : {"placed", "hidden"}) {
    test.expect(name, {"contiguous"});
    CHECK(!test.ran(name, "merged") && !test.ran(name, "regrouped"));
  }
}
