// The library that the tests of PyTorch and JAX load.
#undef NDEBUG
#include <kiln/device.hpp>
#include <kiln/ptx.hpp>

#include <cassert>
#include <tuple>

using kiln::index_t;
using kiln::view;

[[kiln::kernel]] void scale(view<float> x, float factor) {
  if (const index_t i = kiln::grid(); i < x.size())
    x(i) *= factor;
}

/// Its types allow it to write `x`.
[[kiln::kernel]] void add_to(view<float> x, view<float> sum, int times, bool negates) {
  if (const index_t i = kiln::grid(); i < sum.size())
    sum(i) += static_cast<float>(negates ? -times : times) * x(i);
}

[[kiln::kernel]] void scale_by_element(view<float> x, view<const float, 0> factor) {
  x(kiln::grid()) *= factor();
}

[[kiln::kernel]] void write_on_cpu(view<float> x, view<float> y) {
  (kiln::target::sm() == 0 ? x : y)(0) = 7;
}

[[kiln::kernel]] void copy_pair(std::tuple<view<const float>, view<float>> pair) {
  get<1>(pair)(0) = get<0>(pair)(0);
}

[[kiln::kernel]] void require_positive(view<float> x) {
  assert(x(0) > 0);
  x(0) = 0;
}

template <class Point>
[[kiln::kernel(kiln::types<kiln::vec<float, 3>, kiln::vec<double, 3>, kiln::vec<float, 4>>)]] void
lift(view<Point> points) {
  if (const index_t i = kiln::grid(); i < points.size())
    points(i).z += points(i).x;
}

// The product, and a square that nobody differentiates.
[[kiln::kernel]] void product(view<const double> a, const double* b, view<double> y,
                              view<double> square) {
  if (const index_t i = kiln::grid(); i < y.size()) {
    y(i) = a(i) * (b ? b[i] : 1);
    square(i) = y(i) * y(i);
  }
}

[[kiln::kernel]] void product_backward(view<const double, 1, kiln::c_order> grad_y,
                                       view<const double> a, const double* b, view<double> grad_a,
                                       view<double> grad_b) {
  if (const index_t i = kiln::grid(); i < a.size()) {
    grad_a(i) = grad_y(i) * (b ? b[i] : 1);
    grad_b(i) = grad_y(i) * a(i);
  }
}

/// Python and PyTorch's schemas cannot spell these names.
[[kiln::kernel]] void stretch(view<const double> in, double lambda, unsigned long décalage,
                              view<double> out) {
  out(0) = lambda * in(0) + static_cast<double>(décalage);
}

[[kiln::guvectorize("(n),(n)->()")]] void drain(view<const float> weights, view<float> x,
                                                float& total) {
  total = 0;
  for (index_t i = 0; i < x.size(); ++i) {
    total += weights(i) * x(i);
    x(i) = 0;
  }
}
