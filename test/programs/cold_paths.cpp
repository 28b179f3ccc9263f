// RUN: %kiln -O2 %s %link -o %t && %run %t
// Threads that recover an infinity in a complex product finish their loop with the right values.

#include "check.hpp"

#include <kiln/kiln.hpp>

#include <complex>
#include <limits>

/// How many of the products are infinite; without recovery they would be NaN. Only one factor is.
int infinite_products(int special, int count) {
  std::complex<float> z(0, 1);
  int infinite = 0;
  for (int step = 0; step < count; ++step) {
    const float part = step == special ? std::numeric_limits<float>::infinity() : 0;
    const std::complex<float> product = z * std::complex<float>(part, part + 1);
    infinite += std::isinf(product.real()) ? 100 + step : 1;
    z = step == special ? z : product;
  }
  return infinite + static_cast<int>(10000 * z.real() + 20000 * z.imag());
}

int main() {
  auto results = kiln::zeros<int>(64);
  kiln::parallel_for(64, [r = results.view(), count = 41](kiln::index_t i) {
    r(i) = infinite_products(static_cast<int>(i), count);
  });
  const std::vector<int> actual = kiln::to_host(results);
  for (int i = 0; i < 64; ++i)
    CHECK_EQ(actual[i], infinite_products(i, 41));
  CHECK(actual[3] != actual[4]);
}
