// Every function of <cmath> against the host's, within the bounds that docs/cpp.md states.
// RUN: %kiln -O1 %s %link -o %t && %run %t
// RUN: %kiln -O1 -fno-math-errno %s %link -o %t.no_errno && %run %t.no_errno
#include "Inputs/same.hpp"
#include "Inputs/ulps.hpp"

// X(bound in ulps, scale below which the error is absolute, expression of x, y, z and int n)
// clang-format off
#define FUNCTIONS(X)                                                                               \
  X(0, 0, x / y) X(0, 0, sqrt(x)) X(0, 0, 1 / sqrt(x)) X(0, 0, fma(x, y, z)) X(0, 0, fabs(x))      \
  X(0, 0, fmod(x, y)) X(0, 0, fmod(T(1e9) + n, T(6.2831855))) X(0, 0, remainder(x, y))             \
  X(0, 0, remquo(x, y, &n)) X(0, 0, (remquo(T(n), T(2.5), &n), n % 8))                             \
  X(0, 0, fmax(x, y) + 0) X(0, 0, fmin(x, y) + 0) X(0, 0, fdim(x, y)) X(0, 0, copysign(T(n), x))   \
  X(0, 0, ceil(x)) X(0, 0, floor(x)) X(0, 0, trunc(x)) X(0, 0, round(x)) X(0, 0, rint(x))          \
  X(0, 0, nearbyint(x)) X(0, 0, lround(small)) X(0, 0, llround(small)) X(0, 0, lrint(small))       \
  X(0, 0, llrint(small)) X(0, 0, modf(x, &y)) X(0, 0, (modf(x, &y), y)) X(0, 0, frexp(x, &n))      \
  X(0, 0, (frexp(small, &n), n)) X(0, 0, ldexp(x, n)) X(0, 0, scalbn(x, n))                        \
  X(0, 0, scalbln(x, n * 3L)) X(0, 0, ilogb(x)) X(0, 0, logb(x)) X(0, 0, nextafter(x, y))          \
  X(0, 0, nexttoward(x, y)) X(0, 0, fpclassify(x)) X(0, 0, isnormal(x) + 2 * isunordered(x, y))    \
  X(3, 0, exp(x)) X(3, 0, exp2(x)) X(3, 0, exp10(x)) X(3, 0, expm1(x)) X(3, 0, log(x))             \
  X(3, 0, log2(x)) X(3, 0, log10(x)) X(3, 0, log1p(x)) X(4, 0, cbrt(x)) X(4, 0, hypot(x, y))       \
  X(4, 0, pow(x, y)) X(4, 0, pow(x, T(n % 9))) X(3, 0, sin(x)) X(3, 0, cos(x)) X(4, 0, tan(x))     \
  X(3, 0, asin(x)) X(3, 0, acos(x)) X(3, 0, atan(x)) X(3, 0, atan2(x, y)) X(4, 0, sinh(x))         \
  X(3, 0, cosh(x)) X(3, 0, tanh(x)) X(4, 0, asinh(x)) X(4, 0, acosh(x)) X(4, 0, atanh(x))          \
  X(3, 0, erf(x)) X(6, 0, erfc(x)) X(12, 0, tgamma(x)) X(8, 0, lgamma(fabs(x)))                    \
  X(64, 1, lgamma(x)) X(4, 0, hypot(small, T(n), T(3))) X(4, 64, lerp(small, T(n), T(0.25)))
#define SPECIAL_FUNCTIONS(X)                                                                       \
  X(j0(x)) X(j1(x)) X(jn(3, x)) X(y0(x)) X(y1(x)) X(yn(2, x)) X(std::cyl_bessel_j(1.5, x))         \
  X(std::legendre(5, x / 20)) X(std::hermite(4, x)) X(std::beta(x, 2.0)) X(std::expint(x))         \
  X(std::comp_ellint_1(x / 20)) X(std::sph_bessel(2, x)) X(std::laguerre(3, x))
// clang-format on

template <class T>
[[gnu::noinline]] T apply(int function, T x, T y, T z, int n) {
  using namespace std;
  const T small = fabs(x) < 1e9 ? x : T(n);
#define APPLY(bound, scale, ...)                                                                   \
  if (function-- == 0)                                                                             \
    return T(__VA_ARGS__);
  FUNCTIONS(APPLY)
  return 0;
}

struct row {
  double bound, scale;
  const char* text;
};
#define ROW(bound, scale, ...) {bound, scale, #__VA_ARGS__},
constexpr row rows[] = {FUNCTIONS(ROW)};

template <class T>
void compare(const char* type) {
  constexpr int count = 2000;
  const std::vector<T> values = arguments<T>(count);
  // The first cases pair every special value with every other.
  const auto compute = [](const T* values, int i) {
    const int n = i % count;
    const bool special = n < 121;
    return apply(i / count, values[special ? n / 11 : n], values[special ? n % 11 : n * 7 % count],
                 values[n * 13 % count], n % 101 - 50);
  };
  const auto copy = kiln::to_device(values);
  const auto results = on_device([=, data = copy.view()](int i) { return compute(data.data(), i); },
                                 count * std::size(rows));
  for (int i = 0; const row& function : rows) {
    double worst = 0;
    int at = 0;
    for (const int end = i + count; i < end; ++i) {
      const T expected = compute(values.data(), i);
      double error = ulps(results[i], expected, T(function.scale));
      if (expected == 0 && results[i] == 0 && std::signbit(results[i]) != std::signbit(expected))
        error = INFINITY;
      if (error > worst)
        worst = error, at = i;
    }
    if (worst > 0)
      std::printf("%s %s: %g ulps\n", type, function.text, worst);
    check::compare(worst <= function.bound, results[at], compute(values.data(), at), type,
                   at % count, function.text);
  }
}

int main() {
  compare<float>("float");
  compare<double>("double");
#ifndef __NO_MATH_ERRNO__
#define COMPARE(...)                                                                               \
  same(                                                                                            \
      #__VA_ARGS__,                                                                                \
      [](int n) {                                                                                  \
        const double x = 0.3 * n + 0.1;                                                            \
        return __VA_ARGS__;                                                                        \
      },                                                                                           \
      1e-11);
  SPECIAL_FUNCTIONS(COMPARE)
#endif
}
