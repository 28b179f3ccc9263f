// Layer normalisation and its gradients. A block takes one row.
#include <kiln/device.hpp>

#include <cmath>

using kiln::index_t;
using kiln::view;

namespace {

/// The mean of `term(j)` over a row, for every thread of the block.
template <class Term>
auto row_mean(index_t width, Term term) {
  decltype(term(0)) own = 0;
  for (index_t j = kiln::thread_idx().x; j < width; j += kiln::block_dim().x)
    own += term(j);
  return kiln::block_reduce(own, [](auto a, auto b) { return a + b; }) / width;
}

} // namespace

/// `mean` and `scale` are kept for the backward pass.
template <class T>
[[kiln::kernel(kiln::types<float, double>)]] void
layer_norm(view<const T, 2> x, view<const T> weight, view<const T> bias, T epsilon, view<T, 2> y,
           view<T> mean, view<T> scale) {
  const index_t row = kiln::block_idx().x;
  const index_t width = x.shape(1);
  const T centre = row_mean(width, [&](index_t j) { return x(row, j); });
  const T variance = row_mean(width, [&](index_t j) {
    const T distance = x(row, j) - centre;
    return distance * distance;
  });
  const T factor = 1 / std::sqrt(variance + epsilon);
  for (index_t j = kiln::thread_idx().x; j < width; j += kiln::block_dim().x)
    y(row, j) = (x(row, j) - centre) * factor * weight(j) + bias(j);
  if (kiln::thread_idx().x == 0) {
    mean(row) = centre;
    scale(row) = factor;
  }
}

/// Adds to `grad_weight` and `grad_bias`, so they must start as zeros.
template <class T>
[[kiln::kernel(kiln::types<float, double>)]] void
layer_norm_backward(view<const T, 2> grad_y, view<const T, 2> x, view<const T> weight,
                    view<const T> mean, view<const T> scale, view<T, 2> grad_x, view<T> grad_weight,
                    view<T> grad_bias) {
  const index_t row = kiln::block_idx().x;
  const index_t width = x.shape(1);
  const auto normal = [&](index_t j) { return (x(row, j) - mean(row)) * scale(row); };
  const auto weighted = [&](index_t j) { return grad_y(row, j) * weight(j); };
  const T through_mean = row_mean(width, weighted);
  const T through_scale = row_mean(width, [&](index_t j) { return weighted(j) * normal(j); });
  for (index_t j = kiln::thread_idx().x; j < width; j += kiln::block_dim().x) {
    grad_x(row, j) = (weighted(j) - through_mean - normal(j) * through_scale) * scale(row);
    kiln::atomic::add(grad_weight(j), grad_y(row, j) * normal(j));
    kiln::atomic::add(grad_bias(j), grad_y(row, j));
  }
}
