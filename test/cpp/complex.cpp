// Every function of <complex> against the host's, within the bounds that docs/cpp.md states.
// RUN: %kiln -O1 %s %link -o %t && %run %t
// RUN: %kiln -O1 -fno-math-errno %s %link -o %t.no_errno && %run %t.no_errno
#include "Inputs/same.hpp"
#include "Inputs/ulps.hpp"

#include <complex>
#include <string_view>

// X(bound in ulps of the larger part, expression of z, w, and `mild`, which is z unless extreme)
// clang-format off
#define FUNCTIONS(X)                                                                               \
  X(4, mild * w) X(6, z / w) X(4, abs(z)) X(4, arg(z)) X(2, norm(mild)) X(0, conj(z))              \
  X(0, proj(z)) X(4, polar(T(2), mild.real())) X(6, sqrt(z)) X(6, exp(z)) X(6, log(z))             \
  X(6, log10(mild)) X(8, sin(z)) X(8, cos(z)) X(12, tan(z)) X(8, sinh(z)) X(8, cosh(z))            \
  X(12, tanh(z)) X(8, asin(z)) X(8, acos(z)) X(8, atan(z)) X(8, asinh(z)) X(8, acosh(z))           \
  X(8, atanh(z)) X(64, pow(mild, complex<T>(1.5, -0.5))) X(64, pow(mild, T(2.5)))                  \
  X(16, pow(mild, 3)) X(6, sqrt(complex<long double>(mild) / complex<long double>(1, 2)))
// clang-format on

template <class T>
[[gnu::noinline]] std::complex<T> apply(int function, std::complex<T> z, std::complex<T> w) {
  using std::complex, std::polar;
  const T size = std::abs(z.real()) + std::abs(z.imag());
  const complex<T> mild = size > T(0.01) && size < 100 ? z : complex<T>(3, -4);
#define APPLY(bound, ...)                                                                          \
  if (function-- == 0)                                                                             \
    return complex<T>(__VA_ARGS__);
  FUNCTIONS(APPLY)
  return 0;
}

struct row {
  double bound;
  const char* text;
};
#define ROW(bound, ...) {bound, #__VA_ARGS__},
constexpr row rows[] = {FUNCTIONS(ROW)};

template <class T>
double distance(std::complex<T> actual, std::complex<T> expected) {
  const auto finite = [](T part) { return std::isfinite(part) ? std::abs(part) : 0; };
  // Beside a NaN, the standard leaves the sign of an infinity open.
  if (std::isnan(expected.real()) || std::isnan(expected.imag())) {
    actual = {std::abs(actual.real()), std::abs(actual.imag())};
    expected = {std::abs(expected.real()), std::abs(expected.imag())};
  }
  const T scale = std::max(finite(expected.real()), finite(expected.imag()));
  return std::max(ulps(actual.real(), expected.real(), scale),
                  ulps(actual.imag(), expected.imag(), scale));
}

template <class T>
void compare(const char* type) {
  constexpr int count = 2000;
  const std::vector<T> values = arguments<T>(count);
  // The first cases have every pair of special values as z, and the next as w.
  const auto compute = [](const T* values, int i) {
    const auto number = [&](int n) {
      return n < 121 ? std::complex(values[n / 11], values[n % 11])
                     : std::complex(values[n], values[11 + n * 7 % (count - 11)]);
    };
    return apply(i / count, number(i % count), number((i + count - 121) % count));
  };
  const auto copy = kiln::to_device(values);
  const auto results = on_device([=, data = copy.view()](int i) { return compute(data.data(), i); },
                                 count * std::size(rows));
  for (int i = 0; const row& function : rows) {
    double worst = 0;
    int shown = 0;
    for (const int end = i + count; i < end; ++i) {
      const std::complex<T> expected = compute(values.data(), i);
      // Which parts of an infinite quotient are NaN depends on the host's algorithm.
      if (function.text == std::string_view("z / w") && std::isinf(std::abs(expected)) &&
          std::isinf(std::abs(results[i])))
        continue;
      const double error = distance(results[i], expected);
      worst = std::max(worst, error);
      if (error > function.bound && ++shown < 4)
        std::printf("case %d: (%g, %g), not (%g, %g)\n", i % count, results[i].real(),
                    results[i].imag(), expected.real(), expected.imag());
    }
    std::printf("%s %s: %g ulps\n", type, function.text, worst);
    check::compare(worst <= function.bound, worst, function.bound, type, 0, function.text);
  }
}

int main() {
  compare<float>("float");
  compare<double>("double");
}
