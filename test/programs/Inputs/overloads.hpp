// Kernels that launch_by_name.cpp calls. Each writes what it was given, and which one it is.
#pragma once

#include <kiln/device.hpp>

#include <array>
#include <chrono>
#include <complex>
#include <optional>
#include <span>
#include <tuple>

using results = kiln::view<double>;

struct particle {
  float mass;
  short kind;
};
struct settings {
  kiln::view<const float> weights;
  particle probe;
};
enum class color : unsigned char { red = 1, blue = 7 };

template <>
inline constexpr auto kiln::conversion_rule<color, int> = kiln::conversion::safe;
template <>
inline constexpr auto kiln::conversion_rule<std::chrono::seconds, std::chrono::milliseconds> =
    kiln::conversion::promote;

template <class T>
[[kiln::kernel(kiln::types<float, double>)]] void axpy(T a, kiln::view<const T> x, kiln::view<T> y);

[[kiln::kernel]] void pick(results out, int value);
[[kiln::kernel]] void pick(results out, double value);
[[kiln::kernel]] void pick(results out, std::complex<double> value);
[[kiln::kernel]] void pick(results out, std::chrono::milliseconds value);
[[kiln::kernel]] void pick(results out, std::tuple<long, std::optional<double>> value);
[[kiln::kernel]] void pick(results out, std::array<short, 3> value);
[[kiln::kernel]] void pick(results out, settings value);
[[kiln::kernel]] void pick(results out, kiln::view<const particle> value);
[[kiln::kernel]] void pick(results out, std::span<const float> value);
[[kiln::kernel]] void pick(results out, kiln::view<const float, 2> value);

[[kiln::kernel]] void tie(float a, double b);
[[kiln::kernel]] void tie(double a, float b);

int next_ticket();

namespace outer {
inline namespace v1 {
[[kiln::kernel]] void narrow(results out, signed char value, particle p = {2.5f, 3},
                             int ticket = next_ticket());
} // namespace v1
} // namespace outer

/// Launches the `own` of overloads.cpp.
void launch_other_own(results out);
