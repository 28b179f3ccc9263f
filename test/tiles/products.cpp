// Products of all types, tile shapes and transpositions are exact on ragged sizes and any layout.
// The three builds use wgmma, mma.sync and neither.
// RUN: %sm_90a %s %link -o %t && %run KILN_VARIANTS=on %t
// RUN: %sm_89 %s %link -o %t.89 && %run_device KILN_VARIANTS=on %t.89
// RUN: %sm_75 -DFEW %s %link -o %t.75 && %run_device KILN_VARIANTS=on %t.75 2
#include "Inputs/matrices.hpp"

struct form {
  int rows, columns, depth; ///< of a warpgroup's step
  int groups, stages;
  bool turns_left, turns_right, left_in_registers;
};

template <class A>
using sum = std::conditional_t<std::is_integral_v<A>, int, float>;

/// The tiles of one strip of `stored`, which holds the strip's matrix or its transpose.
template <int Breadth, int Depth, bool Downwards, class T>
auto strip(view<const T, 2> stored, index_t index) {
  if constexpr (Downwards)
    return kiln::tiles<Depth, Breadth>(stored).column(index);
  else
    return kiln::tiles<Breadth, Depth>(stored).row(index);
}

template <bool Turns, class Shared>
auto turned(Shared stored) {
  if constexpr (Turns)
    return transposed(stored);
  else
    return stored;
}

template <class A, class B, form F>
[[kiln::kernel, kiln::launch_bounds(128 * F.groups)]]
void multiply(view<const A, 2> a, view<const B, 2> b, view<sum<A>, 2> c) {
  const auto [i, j] = kiln::grouped_block(2);
  tile<sum<A>, F.rows, F.columns> sums;
  for (auto [stored_a, stored_b] :
       kiln::pipeline<F.stages>(strip<F.rows * F.groups, F.depth, F.turns_left>(a, i),
                                strip<F.columns, F.depth, !F.turns_right>(b, j))) {
    const auto left = turned<F.turns_left>(stored_a).template rows<F.rows>(kiln::warpgroup());
    const auto right = turned<F.turns_right>(stored_b);
    if constexpr (F.left_in_registers)
      sums += matmul(load(left), right, kiln::tf32);
    else
      mma(sums, left, right, kiln::tf32);
  }
  store(c, {(i * F.groups + kiln::warpgroup()) * F.rows, j * F.columns}, sums);
}

template <class A, class B, form F>
void check_product(int rounds) {
  for (int round = 0; round < rounds; ++round) {
    const index_t rows = 1 + random_below(F.rows * F.groups * 3 / 2);
    const index_t columns = 1 + random_below(F.columns * 2);
    const index_t depth = round == 0 ? F.depth * (2 * F.stages + 1) - 5 : random_below(F.depth * 5);
    matrix<A> a(F.turns_left ? depth : rows, F.turns_left ? rows : depth, layout_of_round(round));
    matrix<B> b(F.turns_right ? columns : depth, F.turns_right ? depth : columns,
                layout_of_round(round));
    matrix<sum<A>> c(rows, columns, layout_of_round(round));
    const index_t height = F.rows * F.groups;
    kiln::launch(multiply<A, B, F>,
                 {.grid = {(columns + F.columns - 1) / F.columns, (rows + height - 1) / height},
                  .block = 128 * F.groups},
                 a.on_device(), b.on_device(), c.on_device());
    for (index_t i = 0; i < rows; ++i)
      for (index_t j = 0; j < columns; ++j) {
        c(i, j) = 0;
        for (index_t k = 0; k < depth; ++k)
          c(i, j) +=
              sum<A>(F.turns_left ? a(k, i) : a(i, k)) * sum<A>(F.turns_right ? b(j, k) : b(k, j));
      }
    if (const int wrong = c.differences())
      std::fprintf(stderr, "%s, round %d: %d wrong\n", __PRETTY_FUNCTION__, round, wrong);
    CHECK_EQ(c.differences(), 0);
  }
}

[[kiln::kernel]] void square(view<const float, 2> a, view<float, 2> c) {
  const auto factor = kiln::load_shared<64, 8>(a, {0, 0});
  store(c, {0, 0}, matmul(factor, transposed(factor), kiln::tf32));
}

void check_that_tf32_truncates() {
  const auto a = kiln::to_device({1 + 0x1p-10F + 0x1.fp-11F});
  auto c = kiln::zeros<float>(1, 1);
  kiln::launch(square, {.block = 128}, a.view().reshaped(1, 1), c);
  CHECK_EQ(kiln::to_host(c)[0], 1 + 0x1p-9F + 0x1p-20F);
}

[[kiln::kernel]] void add_residual(view<float, 2> x, view<const float, 2> w) {
  auto sums = kiln::load<64, 16>(x, {0, 0});
  mma(sums, sums, transposed(kiln::load_shared<16, 16>(w, {0, 0})), kiln::tf32);
  store(x, {0, 0}, sums);
}

void check_that_sums_may_be_a_factor() {
  matrix<float> x(64, 16, layout::aligned), w(16, 16, layout::aligned);
  kiln::launch(add_residual, {.block = 128}, x.on_device(), w.on_device());
  for (int i = 0; i < 64; ++i) {
    float added[16] = {};
    for (int at = 0; at < 16 * 16; ++at)
      added[at / 16] += x(i, at % 16) * w(at / 16, at % 16);
    for (int j = 0; j < 16; ++j)
      x(i, j) += added[j];
  }
  CHECK_EQ(x.differences(), 0);
}

// Both factors are parts of `Part` columns, which start inside a row of their tile.
template <int Side, int Part>
[[kiln::kernel]] void square_by_parts(view<const kiln::float16, 2> a, view<float, 2> c) {
  const auto whole = kiln::load_shared<128, Side>(a, {0, 0});
  const int j = static_cast<int>(kiln::block_idx().x);
  tile<float, 64, Part> sums;
  for (int k = 0; k < Side / Part; ++k)
    mma(sums, whole.rows(0).template columns<Part>(k),
        whole.template rows<Part>(k).template columns<Part>(j));
  store(c, {0, j * Part}, sums);
}

template <int Side, int Part>
void check_parts() {
  matrix<kiln::float16> a(128, Side, layout::aligned);
  matrix<float> c(64, Side, layout::packed);
  kiln::launch(square_by_parts<Side, Part>, {.grid = Side / Part, .block = 128}, a.on_device(),
               c.on_device());
  for (int at = 0; at < 64 * Side; ++at) {
    float& sum = c(at / Side, at % Side) = 0;
    for (int k = 0; k < Side; ++k)
      sum += float{a(at / Side, k)} * a(k, at % Side);
  }
  CHECK_EQ(c.differences(), 0);
}

int main(int argc, char** argv) {
  using kiln::bfloat16, kiln::float16, kiln::float8_e4m3, kiln::float8_e5m2;
  using std::int8_t, std::uint8_t;
  const int rounds = rounds_of(argc, argv);
  check_that_tf32_truncates();
  check_product<bfloat16, bfloat16, form{64, 24, 64, 2, 3, false, true, false}>(rounds);
  check_product<int8_t, uint8_t, form{64, 16, 64, 1, 1, false, true, true}>(rounds);
#ifndef FEW
  check_that_sums_may_be_a_factor();
  check_parts<64, 16>();
  check_product<float16, float16, form{128, 32, 16, 1, 2, true, false, false}>(rounds);
  check_product<bfloat16, bfloat16, form{64, 128, 32, 1, 2, false, false, true}>(rounds);
  check_product<float, float, form{64, 8, 16, 1, 4, false, true, true}>(rounds);
  check_product<float, float, form{64, 8, 8, 1, 2, true, false, false}>(rounds);
  check_product<float8_e4m3, float8_e5m2, form{64, 8, 32, 1, 2, false, true, false}>(rounds);
  check_product<int8_t, int8_t, form{64, 32, 32, 2, 2, true, false, false}>(rounds);
#endif
#ifdef MANY
  check_parts<128, 32>();
  check_parts<96, 16>();
  check_parts<96, 32>();
  check_product<bfloat16, bfloat16, form{64, 256, 64, 2, 4, false, true, false}>(rounds);
  check_product<float16, float16, form{64, 192, 128, 3, 2, true, false, false}>(rounds);
  check_product<float16, float16, form{128, 48, 48, 2, 8, true, false, false}>(rounds);
  check_product<float16, float16, form{192, 8, 96, 1, 3, false, true, true}>(rounds);
  check_product<bfloat16, bfloat16, form{64, 96, 32, 4, 5, true, true, false}>(rounds);
  check_product<bfloat16, bfloat16, form{256, 16, 16, 1, 1, false, false, false}>(rounds);
  check_product<float, float, form{128, 64, 64, 1, 3, false, true, false}>(rounds);
  check_product<float, float, form{64, 40, 24, 2, 3, false, false, true}>(rounds);
  check_product<int8_t, int8_t, form{128, 128, 128, 2, 3, false, true, false}>(rounds);
  check_product<uint8_t, int8_t, form{64, 40, 96, 1, 2, false, true, false}>(rounds);
  check_product<float8_e5m2, float8_e4m3, form{64, 64, 128, 2, 3, false, true, true}>(rounds);
  check_product<float8_e4m3, float8_e4m3, form{64, 64, 64, 1, 3, true, false, false}>(rounds);
#endif
}
