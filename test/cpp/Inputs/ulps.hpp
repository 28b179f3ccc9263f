// Arguments for maths functions, and the distance between results.
#pragma once

#include <cmath>
#include <limits>
#include <vector>

/// Special values first, then `ordinary` seeded ones, whose exponents spread ever wider.
template <class T>
std::vector<T> arguments(int ordinary) {
  using limits = std::numeric_limits<T>;
  std::vector<T> values = {limits::quiet_NaN()};
  for (const T size : {T(0), T(0.5), T(1), T(2.5), limits::infinity()})
    values.insert(values.end(), {size, -size});
  unsigned long long state = 1;
  const auto uniform = [&] {
    state = state * 6364136223846793005 + 1442695040888963407;
    return double(state >> 11) * 0x1p-52 - 1;
  };
  for (int i = 0; i < ordinary; ++i) {
    const double spread = i % 4 ? 4 : double(limits::max_exponent - 2) * i / ordinary;
    const double fraction = uniform();
    values.push_back(T(fraction * std::exp2(spread * uniform())));
  }
  return values;
}

/// In units of the last place of `expected`, or of `scale` if that is larger.
template <class T>
double ulps(T actual, T expected, T scale = 0) {
  using limits = std::numeric_limits<T>;
  if (actual == expected || (std::isnan(actual) && std::isnan(expected)))
    return 0;
  if (!std::isfinite(actual) || !std::isfinite(expected))
    return INFINITY;
  const T size = std::fmax(std::fmax(std::abs(expected), scale), limits::min());
  return std::abs(double(actual) - expected) /
         std::ldexp(1.0, std::ilogb(size) - limits::digits + 1);
}
