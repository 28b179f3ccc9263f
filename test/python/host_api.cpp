// For test_calls.py and test_host_api.py.
#include <kiln/device.hpp>
#include <kiln/random/xoroshiro.hpp>

#include <strings.h>

using kiln::view;

[[kiln::kernel]] void affine(view<double> y, view<const double> x, double scale = 1,
                             double offset = 0) {
  y(kiln::grid()) = scale * x(kiln::grid()) + offset;
}

[[kiln::kernel]] void resize(view<double> out, double width) { out(0) = width; }
[[kiln::kernel]] void resize(view<double> out, float height) { out(1) = height; }

[[kiln::kernel]] void seed(view<std::uint64_t> out, std::uint64_t bits) { out(0) = bits; }

struct weight {
  float value;
};
[[kiln::kernel]] void weigh(view<float> out, float first, weight second = {}) {
  out(0) = first + second.value;
}

template <class T>
[[kiln::kernel(kiln::types<float, int, short>)]] void put(view<double> out, T value) {
  out(0) = value;
  out(1) = std::is_integral_v<T> ? sizeof(T) : -1.;
}

[[kiln::kernel]] void fortran(view<double, 2, kiln::f_order> a) { a(1, 0) = a.stride(1); }

[[kiln::kernel]] void lowest_bit(view<int> x) { x(0) = ffs(x(0)); }

[[kiln::kernel]] void draw(view<kiln::xoroshiro128p> states, view<bool> is_right,
                           std::uint64_t seed, std::uint64_t first) {
  const kiln::index_t i = kiln::grid();
  is_right(i) = states(i) == kiln::xoroshiro128p(seed, first + i);
}

namespace state {
[[kiln::device]] int calls = 5;
[[kiln::constant]] float table[2][2];
[[kiln::kernel]] void count() { calls += static_cast<int>(table[1][0]); }
} // namespace state

extern "C" [[kiln::device]] int foreign_factor();
[[kiln::kernel]] void use_foreign(view<int> out) { out(0) = foreign_factor(); }
