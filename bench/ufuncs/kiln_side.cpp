// Kiln's side of the ufunc benchmarks, for compare.py to call.
#include <kiln/kiln.hpp>
#include <kiln/random.hpp>

template <class T>
[[kiln::vectorize(kiln::types<std::uint8_t, kiln::bfloat16, float>, kiln::identity(0))]] T
add(T a, T b) {
  return static_cast<T>(a + b);
}

/// Strides are in bytes.
struct array {
  const char* type;
  void* data;
  std::size_t rank;
  kiln::index_t shape[2];
  kiln::index_t strides[2];

  operator kiln::any_view() const {
    return {kiln::type::parse(type), data, {shape, rank}, {strides, rank}};
  }
};

extern "C" void kiln_add(const array* a, const array* b, const array* out) {
  kiln::ufunc("add")(kiln::any_view(*a), kiln::any_view(*b), kiln::any_view(*out));
}

/// Over everything if `axis` is negative.
extern "C" void kiln_sum(const array* a, int axis, const array* out) {
  kiln::reduce_options options = {.out = *out};
  if (axis >= 0)
    options.axes = axis;
  kiln::ufunc("add").reduce(*a, options);
}

extern "C" void kiln_states(kiln::xoroshiro128p* states, int count, int seed) {
  kiln::init_xoroshiro128p_states(kiln::view<kiln::xoroshiro128p>(states, count), seed);
}
