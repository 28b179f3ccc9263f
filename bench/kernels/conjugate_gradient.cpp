// Steps of the conjugate-gradient method on a CSR matrix, all in one cooperative kernel.

#include "harness/resident.hpp"

namespace conjugate_gradient {

using namespace bench;
using kiln::view;

constexpr int steps = 5;

/// `dots` starts as zeros, and takes two scalar products a step.
[[kiln::kernel]] void kernel(view<float> x, view<const int> starts, view<const int> columns,
                             view<const float> values, view<const float> b, view<float> r,
                             view<float> p, view<float> q, view<float> dots) {
  const auto total = [&](float own, int slot) {
    own = kiln::block_reduce(own, [](float u, float v) { return u + v; });
    if (kiln::thread_idx().x == 0)
      kiln::atomic::add(dots(slot), own);
    kiln::this_grid().sync();
    return dots(slot);
  };

  float sum = 0;
  for (index_t i = kiln::grid(); i < x.size(); i += kiln::gridsize()) {
    const float first = b(i);
    x(i) = 0;
    r(i) = p(i) = first;
    sum += first * first;
  }
  float rr = total(sum, 0);

  for (int step = 0; step < steps; ++step) {
    sum = 0;
    for (index_t i = kiln::grid(); i < x.size(); i += kiln::gridsize()) {
      float product = 0;
      for (int k = starts(i); k < starts(i + 1); ++k)
        product += values(k) * p(columns(k));
      q(i) = product;
      sum += p(i) * product;
    }
    const float alpha = rr / total(sum, 2 * step + 1);

    sum = 0;
    for (index_t i = kiln::grid(); i < x.size(); i += kiln::gridsize()) {
      x(i) += alpha * p(i);
      r(i) -= alpha * q(i);
      sum += r(i) * r(i);
    }
    const float next = total(sum, 2 * step + 2);
    const float beta = next / rr;
    rr = next;

    for (index_t i = kiln::grid(); i < x.size(); i += kiln::gridsize())
      p(i) = r(i) + beta * p(i);
    kiln::this_grid().sync();
  }
}

template <class Real, class Index>
using solver = void(Real* x, const int* starts, const int* columns, const float* values,
                    const float* b, Real* r, Real* p, Real* q, Real* dots, Index n, int steps);
solver<float, index_t> plain;
solver<float, int> tuned;
solver<double, index_t> reference;
void build_matrix(int* starts, int* columns, float* values, int side);

const registration registered("conjugate_gradient", [](problem& p) {
  constexpr int side = 4096;
  constexpr index_t n = index_t{side} * side;
  constexpr index_t slots = 2 * steps + 1;
  const auto x = p.output<float>(n);
  const float* b = p.input<float>(n);
  int* const starts = p.scratch<int>(n + 1);
  int* const columns = p.scratch<int>(5 * n);
  float* const values = p.scratch<float>(5 * n);
  launch_cuda(build_matrix, cover(n, 256), starts, columns, values, side);
  // r, p, q and the scalar products, as either type.
  double* const wide = p.scratch<double>(3 * n + slots);
  auto* const work = reinterpret_cast<float*>(wide);
  p.tolerance = 1e-4;
  p.blocks = {64, 128, 256, 512}; // the registers of a larger one would not fit

  const auto solve = [=](auto* solver, dims block, auto* solution, auto* vectors) {
    check_cuda(cudaMemsetAsync(vectors + 3 * n, 0, slots * sizeof(*vectors)));
    launch_cuda_cooperative(solver, {kiln::resident, block}, solution, starts, columns, values, b,
                            vectors, vectors + n, vectors + 2 * n, vectors + 3 * n, n, steps);
  };
  p.reference = [=] { solve(reference, 256, x.expected, wide); };
  p.plain = [=](dims block) { solve(plain, block, x.data, work); };
  p.tuned = [=](dims block) { solve(tuned, block, x.data, work); };
  p.kiln = [=](dims block) {
    check_cuda(cudaMemsetAsync(work + 3 * n, 0, slots * sizeof(float)));
    kiln::launch(kernel, {kiln::resident, block}, view<float>(x.data, n), view<int>(starts, n + 1),
                 view<int>(columns, 5 * n), view<float>(values, 5 * n), view<const float>(b, n),
                 view<float>(work, n), view<float>(work + n, n), view<float>(work + 2 * n, n),
                 view<float>(work + 3 * n, slots));
  };
});

} // namespace conjugate_gradient
