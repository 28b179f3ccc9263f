// Solves Poisson's equation on a square by conjugate gradients. The whole solver is one kernel:
// where a host program would end a kernel and start another, this one waits at the grid's barrier.
// Usage: conjugate_gradient [SIDE]

#include <kiln/kiln.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

using kiln::index_t;
using kiln::view;

/// Compressed sparse rows.
struct sparse_matrix {
  view<const int> row_starts;
  view<const int> columns;
  [[kiln::load("cs")]] view<const double> values;

  double row_times(index_t row, view<const double> vector) const {
    double sum = 0;
    for (int k = row_starts(row); k < row_starts(row + 1); ++k)
      sum += values(k) * vector(columns(k));
    return sum;
  }
};

/// Calls `term(i)` for each `i` below `n`, and gives every thread the sum. Each block leaves its
/// part in `parts`, and then adds up everyone's in the same order, so the threads all agree.
double sum_over_grid(index_t n, view<double> parts, auto term) {
  double sum = 0;
  for (index_t i = kiln::grid(); i < n; i += kiln::gridsize())
    sum += term(i);
  sum = kiln::block_reduce(sum, std::plus());
  if (kiln::thread_idx().x == 0)
    parts(kiln::block_idx().x) = sum;
  kiln::this_grid().sync();

  sum = 0;
  for (index_t block = kiln::thread_idx().x; block < parts.size(); block += kiln::block_dim().x)
    sum += parts(block);
  sum = kiln::block_reduce(sum, std::plus());
  kiln::this_grid().sync(); // before `parts` is written again
  return sum;
}

/// `x` starts as zero, and the residual `r` and the direction `p` as the right-hand side.
[[kiln::kernel]] void solve(sparse_matrix a, view<double> x, view<double> r, view<double> p,
                            view<double> ap, view<double> parts, double tolerance,
                            view<int> steps_taken) {
  const index_t n = x.size();
  double squared = sum_over_grid(n, parts, [&](index_t i) { return r(i) * r(i); });
  const double goal = squared * tolerance * tolerance;

  int step = 0;
  for (; step < n && squared > goal; ++step) {
    const double length = squared / sum_over_grid(n, parts, [&](index_t i) {
                            ap(i) = a.row_times(i, p);
                            return p(i) * ap(i);
                          });
    const double before = squared;
    squared = sum_over_grid(n, parts, [&](index_t i) {
      x(i) += length * p(i);
      r(i) -= length * ap(i);
      return r(i) * r(i);
    });
    for (index_t i = kiln::grid(); i < n; i += kiln::gridsize())
      p(i) = r(i) + squared / before * p(i);
    kiln::this_grid().sync();
  }
  if (kiln::grid() == 0)
    steps_taken(0) = step;
}

struct laplacian {
  explicit laplacian(int side) {
    const auto add = [&](bool inside, int column, double value) {
      if (inside) {
        columns.push_back(column);
        values.push_back(value);
      }
    };
    for (int i = 0; i < side * side; ++i) {
      add(i >= side, i - side, -1);
      add(i % side > 0, i - 1, -1);
      add(true, i, 4);
      add(i % side < side - 1, i + 1, -1);
      add(i + side < side * side, i + side, -1);
      row_starts.push_back(static_cast<int>(columns.size()));
    }
  }

  std::vector<int> row_starts = {0};
  std::vector<int> columns;
  std::vector<double> values;
};

int main(int argc, char** argv) try {
  const long side = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 64;
  if (side < 1 || side > 16384) {
    std::fputs("Usage: conjugate_gradient [SIDE], with a side from 1 to 16384\n", stderr);
    return 2;
  }
  const index_t n = side * side;
  const laplacian host(static_cast<int>(side));
  const std::vector<double> b(n, 1);

  const auto row_starts = kiln::to_device(host.row_starts);
  const auto columns = kiln::to_device(host.columns);
  const auto values = kiln::to_device(host.values);
  auto x = kiln::zeros<double>(n);
  auto r = kiln::to_device(b);
  auto p = kiln::to_device(b);
  auto ap = kiln::empty<double>(n);
  auto steps = kiln::zeros<int>(1);

  constexpr index_t block = 256;
  const index_t blocks = std::min((n + block - 1) / block, kiln::max_resident_blocks(solve, block));
  auto parts = kiln::empty<double>(blocks);
  kiln::launch(solve, {blocks, block},
               sparse_matrix{row_starts.view(), columns.view(), values.view()}, x, r, p, ap, parts,
               1e-10, steps);

  // The same matrix code checks the answer on the host.
  const std::vector<double> solution = kiln::to_host(x);
  const sparse_matrix on_host{{host.row_starts.data(), n + 1},
                              {host.columns.data(), host.columns.size()},
                              {host.values.data(), host.values.size()}};
  double squared = 0;
  for (index_t i = 0; i < n; ++i)
    squared += std::pow(b[i] - on_host.row_times(i, {solution.data(), n}), 2);
  const double residual = std::sqrt(squared / static_cast<double>(n));
  std::printf("%ld unknowns, %ld blocks, %d steps, residual %.1e\n", n, blocks,
              kiln::to_host(steps)[0], residual);
  return residual < 1e-6 ? 0 : 1;
} catch (const kiln::error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
