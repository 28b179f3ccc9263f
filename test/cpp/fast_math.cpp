// Under `kiln::fastmath`, each operation stays near the host's result for all pairs of edge values,
// within the limits that docs/device-library.md states. Random kernels cannot show this, since they
// compare approximate code only with itself.
// RUN: %kiln -O2 -fplugin-arg-kiln-arch=sm_90 %s %link -o %t && %run %t
// RUN: %kiln -O2 -fplugin-arg-kiln-arch=sm_75 %s %link -o %t.75 && %run_device %t.75
#include "check.hpp"

#include <kiln/kiln.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

/// How far a result may be from the host's: not at all, or by a small part of itself, or of 1.
enum class error : unsigned char { none, relative, absolute };

// X(error, expression of x and y, and of u and v, which are the same as `float` or `double`)
// clang-format off
#define OPERATIONS(X)                                                                              \
  X(none, x + y) X(none, x - y) X(none, x * y) X(none, -x) X(none, x - x) X(none, x * T(0))        \
  X(none, kiln::fabs(x)) X(none, kiln::copysign(T(2), x)) X(none, kiln::fma(x, y, T(1)))           \
  X(none, kiln::fmin(x, y)) X(none, kiln::fmax(x, y)) X(none, std::min(x, y))                      \
  X(none, std::max(x, y)) X(none, std::max(x, T(0))) X(none, std::clamp(x, T(0), T(1)))            \
  X(none, x < T(0) ? -x : x) X(none, x < y) X(none, x <= y) X(none, x == y) X(none, !(x > y))      \
  X(none, kiln::isnan(x)) X(none, kiln::isinf(x)) X(none, kiln::isfinite(x))                       \
  X(none, kiln::floor(x)) X(none, kiln::ceil(x)) X(none, kiln::trunc(x)) X(none, kiln::rint(x))    \
  X(none, std::round(u)) X(none, std::fmod(u, v)) X(none, std::fdim(u, v))                         \
  X(none, std::ldexp(u, 3)) X(none, std::ldexp(u, -130)) X(none, kiln::float16(x))                 \
  X(none, kiln::bfloat16(x)) X(none, static_cast<float>(x))                                        \
  X(relative, u * 1e-20F * 1e-20F) X(relative, x / divisor) X(relative, T(1) / x)                  \
  X(relative, x / T(3)) X(relative, kiln::sqrt(x)) X(relative, kiln::rsqrt(x))                     \
  X(relative, kiln::cbrt(x)) X(relative, kiln::exp(x)) X(relative, kiln::exp2(x))                  \
  X(relative, kiln::pow(x, y)) X(relative, kiln::pow(x, T(3))) X(relative, kiln::pow(x, T(0.5)))   \
  X(relative, kiln::pow(x, T(2.25))) X(relative, kiln::pow(T(-2), y)) X(relative, kiln::erf(x))    \
  X(relative, std::hypot(u, v)) X(relative, std::atan2(u, v)) X(relative, std::expm1(u))           \
  X(absolute, kiln::log(x)) X(absolute, kiln::log2(x)) X(absolute, kiln::log10(x))                 \
  X(absolute, kiln::tanh(x)) X(absolute, kiln::sin(angle)) X(absolute, kiln::cos(angle))           \
  X(absolute, std::tan(+angle * 1.F)) X(absolute, 1 / (1 + std::exp(-u)))
// clang-format on

template <class T>
T apply(int operation, T x, T y) {
  const auto u = x * 1.F, v = y * 1.F;
  const T divisor = kiln::isfinite(y) && kiln::fabs(v) > 0x1p126F ? T(7) : y;
  const T angle = kiln::isfinite(x) && kiln::fabs(u) > 3 ? T(1) : x;
#define APPLY(kind, ...)                                                                           \
  if (operation-- == 0)                                                                            \
    return T(__VA_ARGS__);
  OPERATIONS(APPLY)
  return x;
}

struct row {
  error allowed;
  const char* text;
};
#define ROW(kind, ...) {error::kind, #__VA_ARGS__},
constexpr row rows[] = {OPERATIONS(ROW)};

template <class T>
[[kiln::kernel, kiln::fastmath]] void apply_all(kiln::view<T> results, kiln::view<const T> values) {
  const kiln::index_t i = kiln::grid(), n = values.size();
  if (i < results.size())
    results(i) = apply(int(i / n / n), values(i / n % n), values(i % n));
}

template <class T>
T flushed(T value) {
  constexpr bool may_flush = std::is_same_v<T, float> || std::is_same_v<T, kiln::bfloat16>;
  return may_flush && kiln::fabs(value) < std::numeric_limits<T>::min()
             ? kiln::copysign(T(0), value)
             : value;
}

template <class T>
bool is_near(T got, T wanted, error allowed, double tolerance) {
  if (flushed(got) == flushed(wanted) || (kiln::isnan(got) && kiln::isnan(wanted)))
    return true;
  // An error in the last places may carry a result past either end of the normal numbers.
  const double least = std::numeric_limits<T>::min(), most = std::numeric_limits<T>::max();
  const auto finite = [&](double value) { return std::clamp(value, -most, most); };
  const double size = std::max(std::abs(finite(wanted)), allowed == error::absolute ? 1 : least);
  const double distance = std::abs(finite(got) - finite(wanted));
  const bool underflows = flushed(got) == 0 && flushed(T(wanted * (1 - tolerance))) == 0;
  return allowed != error::none && (distance <= tolerance * size || underflows);
}

template <class T>
void compare(const char* type, double tolerance) {
  using limits = std::numeric_limits<T>;
  std::vector<T> values = {limits::quiet_NaN()};
  for (const T size : {T(0), limits::denorm_min(), limits::min(), T(0.001), T(0.5), T(1), T(2),
                       T(2.5), T(3), T(100), limits::max(), limits::infinity()})
    values.insert(values.end(), {size, -size});
  std::vector<T> results(std::size(rows) * values.size() * values.size());
  kiln::launch(apply_all<T>, kiln::over(results.size()), kiln::out(results), kiln::in(values));

  auto got = results.begin();
  for (int operation = 0; operation < std::ssize(rows); ++operation)
    for (const T x : values)
      for (const T y : values) {
        const auto fits = [&](T a, T b) {
          return is_near(*got, apply(operation, a, b), rows[operation].allowed, tolerance);
        };
        if (!fits(x, y) && !fits(flushed(x), y) && !fits(x, flushed(y)) &&
            !fits(flushed(x), flushed(y)))
          check::compare(false, std::vector{x, y, *got}, std::vector{x, y, apply(operation, x, y)},
                         type, operation, rows[operation].text);
        ++got;
      }
}

int main() {
  compare<double>("double", 1e-13);
  compare<float>("float", 1e-3);
  compare<kiln::float16>("float16", 3e-3);
  compare<kiln::bfloat16>("bfloat16", 2e-2);
}
