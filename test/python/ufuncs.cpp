// The ufuncs that the Python tests call.
#include <kiln/device.hpp>
#include <kiln/float8.hpp>
#include <kiln/vectorize.hpp>

#include <cassert>
#include <complex>
#include <utility>

[[kiln::vectorize(kiln::identity(0))]] float plus(float a, float b) { return a + b; }
[[kiln::vectorize(kiln::identity(0))]] double plus(double a, double b) { return a + b; }

[[kiln::vectorize]] long minus(long a, long b) { return a - b; }

template <class T>
[[kiln::vectorize(kiln::types<std::uint64_t, std::complex<float>, std::complex<double>>)]] T
sum(T a, T b) {
  return a + b;
}

[[kiln::vectorize]] int quotient(int a, int b) {
  assert(b != 0);
  return a / b;
}

[[kiln::vectorize]] bool differ(bool a, bool b) { return a != b; }

[[kiln::vectorize]] std::pair<kiln::float8_e4m3, kiln::float8_e5m2> narrow(float x) {
  return {kiln::float8_e4m3(x), kiln::float8_e5m2(x)};
}
[[kiln::vectorize]] std::pair<float, float> widen(kiln::float8_e4m3 a, kiln::float8_e5m2 b) {
  return {a, b};
}

struct tally {
  double sum;
  long count;
};
[[kiln::vectorize(kiln::reorderable)]] tally merged(tally a, tally b) {
  return {a.sum + b.sum, a.count + b.count};
}

namespace rows {
[[kiln::guvectorize("(n)->(),()")]] void ends(kiln::view<const int> row, int& first, int& last) {
  first = row(0);
  last = row(row.size() - 1);
}
} // namespace rows
