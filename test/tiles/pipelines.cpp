// Pipelines give the right tiles when they are cut short, follow each other, have fewer stages than
// they asked for, or read what the kernel wrote. A thread that fails in one leaves none waiting.
// RUN: %sm_90a %s %link -o %t && %run %t
// RUN: %sm_80 %s %link -o %t.80 && %run_device %t.80
// RUN: %run_device KILN_VARIANTS=off %t
// RUN: %run_device KILN_VARIANTS=on KILN_LOG=launch %t 2>&1 | FileCheck %s
// CHECK: has a tensor map
// CHECK: has no tensor map: its data is not aligned to 16 bytes
// CHECK: 'numbers' has a tensor map
#include "Inputs/matrices.hpp"

#include <cassert>

constexpr int side = 64, across = 8;

struct choice {
  index_t outer, inner, column, dropped, taken, last_step;
};

// Each step adds its tile with another weight.
[[kiln::kernel]] void weigh(view<const int, 4> x, choice chosen, view<int, 2> out) {
  tile<int, side, across> sums;
  const auto grid = kiln::tiles<side, across>(x)[chosen.outer][chosen.inner];
  for (int pass = 1; pass <= 2; ++pass) {
    int step = 0;
    for (auto part :
         kiln::pipeline<4>(grid.column(chosen.column).drop(chosen.dropped).take(chosen.taken))) {
      sums += load(part) * (pass * (step + 1));
      if (step++ == chosen.last_step)
        break;
    }
  }
  for (auto [a, b] : kiln::pipeline<2>(grid.row(0), grid.row(1).take(1)))
    sums += load(a) - load(b);
  store(out, {index_t{kiln::warpgroup()} * side, 0}, sums);
}

void check_choices() {
  constexpr index_t rows = 7 * side + 5, columns = 11;
  for (int round = 0; round < 16; ++round) {
    matrix<int> x(6 * rows, columns, layout_of_round(round));
    matrix<int> out(2 * side, across, layout::packed);
    const choice chosen = {round == 15 ? -1 : random_below(2),
                           round == 14 ? index_t{1} << 40 : random_below(3),
                           round == 13 ? INT64_MAX : random_below(2),
                           random_below(4) - 1,
                           random_below(12) - 1,
                           random_below(8)};
    const view<int, 2> flat = x.on_device();
    const index_t pitch = flat.stride(0);
    kiln::launch(weigh, {.block = 256},
                 kiln::device_view(flat.data(), {2, 3, rows, columns},
                                   {3 * rows * pitch, rows * pitch, pitch, flat.stride(1)}),
                 chosen, out.on_device());
    const auto at = [&](index_t row, index_t column) {
      return round < 14 && row < rows
                 ? x.at_or((chosen.outer * 3 + chosen.inner) * rows + row, column, 0)
                 : 0;
    };
    for (index_t i = 0; i < 2 * side; ++i)
      for (index_t j = 0; j < across; ++j) {
        out(i, j) = at(i % side, j) - at(side + i % side, j);
        const index_t first = chosen.dropped < 0 ? 0 : chosen.dropped;
        for (int step = 0; round != 13 && step < chosen.taken && step <= chosen.last_step; ++step)
          out(i, j) +=
              3 * (step + 1) * at((first + step) * side + i % side, chosen.column * across + j);
      }
    CHECK_EQ(out.differences(), 0);
  }
}

// The user's own dynamic shared memory leaves room for fewer stages than eight.
[[kiln::kernel]] void crowded(view<int, 2> x, view<int> out) {
  const view<int> own = kiln::dynamic_shared<int>();
  const index_t t = kiln::thread_idx().x;
  for (index_t i = t; i < own.size(); i += 128)
    own(i) = 1;
  for (index_t i = t; i < x.shape(0); i += 128)
    x(i, 0) = static_cast<int>(i);
  kiln::syncthreads();
  int sum = 0;
  for (auto part : kiln::pipeline<8>(kiln::tiles<128, 32>(x).column(0)))
    sum += part(127 - static_cast<int>(t), 0);
  for (index_t i = t; i < own.size(); i += 128)
    sum += own(i);
  out(t) = sum;
}

void check_crowding() {
  const index_t most = kiln::properties().max_shared_bytes;
  for (const index_t left : {20, 36, 60}) {
    const index_t words = (most / 1024 - left) * 2;
    auto x = kiln::zeros<int>(5 * 128, 32);
    auto out = kiln::zeros<int>(128);
    kiln::launch(crowded, {.block = 128, .shared_bytes = static_cast<unsigned>(words * 512)}, x,
                 out);
    const std::vector<int> sums = kiln::to_host(out);
    for (int t = 0; t < 128; ++t)
      CHECK_EQ(sums[t], 5 * (127 - t) + 10 * 128 + words);
    CHECK_THROWS(kiln::launch(crowded, {.block = 96}, x, out), "a multiple of 128 threads, not 96");
  }
}

[[kiln::kernel]] void list_places(view<int, 2> visits, int height) {
  const auto [row, column] = kiln::grouped_block(height);
  kiln::atomic::add(visits(row, column), 1);
}

void check_that_grouping_reaches_each_place_once() {
  for (int round = 0; round < 20; ++round) {
    auto visits = kiln::zeros<int>(1 + random_below(20), 1 + random_below(20));
    kiln::launch(list_places, {.grid = {visits.shape(1), visits.shape(0)}}, visits, round - 1);
    CHECK_EQ(kiln::to_host(visits), std::vector<int>(visits.size(), 1));
  }
}

// The launch can describe a view that is made of parameters, also one of 8-byte elements.
[[kiln::kernel]] void add_up(const double* numbers, unsigned rows, int steps, view<double, 2> out,
                             int survivors) {
  const view<const double, 2> x(numbers, rows, steps * across);
  tile<double, side, across> sums;
  for (auto part : kiln::pipeline<2>(kiln::tiles<side, across>(x).row(0))) {
    assert(kiln::thread_idx().x < survivors);
    sums += load(part);
  }
  store(out, {index_t{kiln::warpgroup()} * side, 0}, sums);
}

void check_pointers_and_failures() {
  constexpr int rows = 50, steps = 5;
  matrix<double> x(rows, steps * across, layout::packed), out(rows, across, layout::packed);
  const auto run = [&](int survivors) {
    kiln::launch(add_up, {.block = 256}, x.on_device().data(), unsigned{rows}, steps,
                 out.on_device(), survivors);
    kiln::synchronize();
  };
  run(256);
  for (int at = 0; at < rows * across; ++at) {
    double& sum = out(at / across, at % across) = 0;
    for (int step = 0; step < steps; ++step)
      sum += x(at / across, step * across + at % across);
  }
  CHECK_EQ(out.differences(), 0);
  CHECK_THROWS(run(128), "assertion 'kiln::thread_idx().x < survivors' failed");
}

int main() {
  check_choices();
  check_crowding();
  check_that_grouping_reaches_each_place_once();
  check_pointers_and_failures(); // last, since a GPU is lost afterwards
}
