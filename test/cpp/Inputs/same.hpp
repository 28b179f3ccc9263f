// Computes one function in a kernel and on the host, and compares.
#pragma once

#include <kiln/kiln.hpp>

#include "check.hpp"

#include <vector>

inline constexpr int cases = 64;

/// `function(n)` for each n in [0, count), computed in a kernel.
template <class Function>
auto on_device(Function function, int count = cases) {
  auto results = kiln::empty<decltype(function(0))>(count);
  kiln::parallel_for(count, [=, out = results.view()](kiln::index_t i) {
    out(i) = function(static_cast<int>(i));
  });
  return kiln::to_host(results);
}

/// A floating result may differ by `tolerance` times one more than its size.
template <class Function>
void same(const char* what, Function function, double tolerance = 0) {
  const auto results = on_device(function);
  for (int n = 0; n < cases; ++n) {
    const auto expected = function(n);
    const double error = __builtin_fabs(double(results[n]) - double(expected));
    if (results[n] != expected &&
        !(tolerance > 0 && error <= tolerance * (1 + __builtin_fabs(double(expected)))))
      return check::compare(false, results[n], expected, "case", n, what);
  }
}

/// Folds values into one that depends on them all, and on their order.
constexpr unsigned long long digest(auto... values) {
  unsigned long long hash = 17;
  ((hash = (hash ^ static_cast<unsigned long long>(values)) * 0x100000001b3 + (hash >> 29)), ...);
  return hash;
}
