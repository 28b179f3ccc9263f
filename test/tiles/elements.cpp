// Loads and stores at any place, maps, broadcasts and reductions agree with plain loops.
// RUN: %sm_90a %s %link -o %t && %run KILN_VARIANTS=on %t 12
#include "Inputs/matrices.hpp"

template <class T, int Rows, int Columns>
[[kiln::kernel]] void move_tile(view<const T, 2> from, kiln::position source, view<T, 2> to,
                                kiln::position target) {
  store(to, target, kiln::load<Rows, Columns>(from, source, T(9)));
}

template <class T, int Rows, int Columns>
[[kiln::kernel]] void move_shared(view<const T, 2> from, kiln::position source, view<T, 2> to,
                                  kiln::position target) {
  const auto turned = kiln::make_shared_tile<T, Columns, Rows>();
  const auto again = kiln::make_shared_tile<T, Rows, Columns>();
  store(transposed(turned), load(kiln::load_shared<Rows, Columns>(from, source)));
  kiln::syncthreads();
  store(again, load(transposed(turned)));
  kiln::syncthreads();
  store(to, target, load(again));
}

template <class T, int Rows, int Columns, bool IsShared = false>
void check_moves(int rounds) {
  for (int round = 0; round < rounds; ++round) {
    const auto anywhere = [&] {
      if (round % 3 == 0)
        return kiln::position{0, 0};
      if (round == 11)
        return kiln::position{INT64_MIN, INT64_MAX};
      return kiln::position{random_below(2 * Rows) - Rows, random_below(2 * Columns) - Columns};
    };
    const auto extent = [&](index_t length) {
      return round == 0 ? length : random_below(2 * length + 1);
    };
    matrix<T> from(extent(Rows), extent(Columns), layout_of_round(round));
    matrix<T> to(extent(Rows), extent(Columns), layout_of_round(round));
    const kiln::position source = anywhere(), target = round == 11 ? kiln::position{} : anywhere();
    if constexpr (IsShared)
      kiln::launch(move_shared<T, Rows, Columns>, {.block = 128}, from.on_device(), source,
                   to.on_device(), target);
    else
      kiln::launch(move_tile<T, Rows, Columns>, {.block = {32, 2, 2}}, from.on_device(), source,
                   to.on_device(), target);
    const T fill = T(IsShared ? 0 : 9);
    for (index_t i = 0; i < Rows; ++i)
      for (index_t j = 0; j < Columns; ++j)
        if (to.has(target.row + i, target.column + j))
          to(target.row + i, target.column + j) =
              round == 11 ? fill : from.at_or(source.row + i, source.column + j, fill);
    CHECK_EQ(to.differences(), 0);
  }
}

constexpr int rows = 128, columns = 24;

int mix(float value, int row, index_t column, int factor) {
  return static_cast<int>(value) * factor + row * 100 + static_cast<int>(column);
}

[[kiln::kernel]] void compute(view<const float, 2> x, view<int, 2> mixed, view<float, 2> lines) {
  const auto whole = kiln::load<rows, columns>(x, {0, 0});
  const auto top = kiln::load<1, columns>(x.slice(0, kiln::all), 0);
  const auto side = kiln::load<rows, 1>(x.slice(kiln::all, 1), 0);
  auto sums = -(whole * top) + 2.F / tile<float, rows, 1>(0.5F);
  sums -= side;
  sums *= 3;
  store(mixed, {0, 0},
        map(sums, kiln::row_indices<rows>(), kiln::column_indices<columns>(index_t{5}), 7, mix));
  store(lines.slice(kiln::all, 0), 0, row_sum(whole));
  store(lines, {0, 1}, row_max(sums));
  store(lines, {0, 2}, row_min(tile<float, rows, columns>(side) + whole));
  store(lines.slice(kiln::all, 3), 2, top);
  store(lines, {0, 4},
        cast<float>(reduce_rows(cast<int>(whole), [](int a, int b) { return a ^ b; })));
}

void check_arithmetic() {
  matrix<float> x(rows, columns, layout::packed), lines(rows, 5, layout::packed);
  matrix<int> mixed(rows, columns, layout::packed);
  kiln::launch(compute, {.block = 128}, x.on_device(), mixed.on_device(), lines.on_device());
  for (int i = 0; i < rows; ++i) {
    lines(i, 0) = 0, lines(i, 1) = -1000, lines(i, 2) = 1000;
    int bits = 0;
    for (int j = 0; j < columns; ++j) {
      const float sum = (4 - x(i, j) * x(0, j) - x(i, 1)) * 3;
      mixed(i, j) = mix(sum, i, j + 5, 7);
      lines(i, 0) += x(i, j);
      lines(i, 1) = kiln::fmax(lines(i, 1), sum);
      lines(i, 2) = kiln::fmin(lines(i, 2), x(i, 1) + x(i, j));
      lines(j + 2, 3) = x(0, j);
      bits ^= static_cast<int>(x(i, j));
    }
    lines(i, 4) = static_cast<float>(bits);
  }
  CHECK_EQ(mixed.differences(), 0);
  CHECK_EQ(lines.differences(), 0);
}

template <class Half>
[[kiln::kernel]] void round_all(view<const float, 2> x, view<Half, 2> y) {
  store(y, {0, 0}, cast<Half>(kiln::load<64, 8>(x, {0, 0})));
}

template <class Half>
void check_rounding() {
  std::vector<float> x = {1 + 0x1p-8F, 1 + 0x3p-8F, 1 + 0x1p-11F, 65520, -0.F, 1e-40F, 6e-8F};
  while (x.size() < 512)
    x.push_back(static_cast<float>(random_below(1 << 30)) * -0x1p-20F);
  auto y = kiln::zeros<Half>(64, 8);
  const auto on_device = kiln::to_device(x);
  kiln::launch(round_all<Half>, {.block = 128}, on_device.view().reshaped(64, 8), y);
  const auto rounded = kiln::to_host(y);
  for (std::size_t i = 0; i < x.size(); ++i)
    CHECK_EQ(rounded[i].bits(), Half(x[i]).bits());
}

template <class T, int Columns>
[[kiln::kernel]] void count_up(view<T, 2> x, view<T, 2> first) {
  const auto old = kiln::load<64, Columns>(x, {0, 0});
  store(x, {0, 0}, cast<T>(old + 1));
  store(x, {0, 0}, cast<T>(kiln::load<64, Columns>(x, {0, 0}) + 1));
  store(first, {0, 0}, old);
}

/// Here one lane stores what another loads.
template <class T, int Columns>
void check_updates_in_place() {
  matrix<T> x(64, Columns, layout::packed), first(64, Columns, layout::packed);
  kiln::launch(count_up<T, Columns>, {.block = 128}, x.on_device(), first.on_device());
  for (int i = 0; i < 64; ++i) {
    for (int j = 0; j < Columns; ++j) {
      first(i, j) = x(i, j);
      x(i, j) = T(x(i, j) + 2);
    }
  }
  CHECK_EQ(x.differences(), 0);
  CHECK_EQ(first.differences(), 0);
}

[[kiln::kernel]] void past_the_end(float* data, index_t rows, view<float, 2> seen) {
  const view<float, 2> none(data, rows, 8);
  auto sums = kiln::load<64, 8>(none, {0, 0}) + load(kiln::load_shared<64, 8>(none, {0, 0}));
  for (auto step : kiln::pipeline(kiln::tiles<64, 8>(none).row(0)))
    sums += load(step);
  store(seen, {0, 0}, sums);
  store(none, {0, 0}, sums + 2);
}

void check_negative_extents() {
  for (const index_t rows : {0, -1, -70, -1000}) {
    auto data = kiln::to_device(std::vector<float>(512, 1));
    auto seen = kiln::zeros<float>(64, 8);
    kiln::launch(past_the_end, {.block = 128}, data.data(), rows, seen);
    CHECK_EQ(kiln::to_host(data), std::vector<float>(512, 1));
    CHECK_EQ(kiln::to_host(seen), std::vector<float>(512, 0));
  }
}

template <class T>
[[kiln::kernel]] void extremes(view<float, 2> found) {
  const auto x =
      map(kiln::column_indices<8>(), [](int j) { return T(j % 2 ? j : __builtin_nan("")); });
  store(found, {0, 0}, cast<float>(row_min(x)));
  store(found, {0, 1}, cast<float>(row_max(x)));
}

template <class... Ts>
void check_extremes_pass_over_nans() {
  auto found = kiln::zeros<float>(1, 2);
  for (const auto kernel : {extremes<Ts>...}) {
    kiln::launch(kernel, {.block = 128}, found);
    CHECK_EQ(kiln::to_host(found), (std::vector<float>{1, 7}));
  }
}

int main(int argc, char** argv) {
  const int rounds = rounds_of(argc, argv);
  check_moves<kiln::float16, 64, 32>(rounds);
  check_moves<std::int8_t, 128, 8>(rounds);
  check_moves<double, 1, 16>(rounds);
  check_moves<float, 64, 1>(rounds);
  check_moves<kiln::bfloat16, 64, 16, true>(rounds);
  check_moves<double, 64, 8, true>(rounds);
  check_updates_in_place<kiln::float16, 32>();
  check_updates_in_place<float, 1>();
  check_negative_extents();
  check_extremes_pass_over_nans<long double, _Float16, float>();
  check_arithmetic();
  check_rounding<kiln::float16>();
  check_rounding<kiln::bfloat16>();
}
