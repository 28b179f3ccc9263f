#include "overloads.hpp"

#include <kiln/launch_by_name.hpp>

namespace {

void report(results out, int which, double value) {
  out(0) = which;
  out(1) = value;
}

[[kiln::kernel]] void own(results out) { report(out, 2, 0); }

} // namespace

template <class T>
void axpy(T a, kiln::view<const T> x, kiln::view<T> y) {
  if (const kiln::index_t i = kiln::grid(); i < y.size())
    y(i) += a * x(i);
}

void pick(results out, int value) { report(out, 1, value); }
void pick(results out, double value) { report(out, 2, value); }
void pick(results out, std::complex<double> value) { report(out, 3, value.imag()); }
void pick(results out, std::chrono::milliseconds value) { report(out, 4, value.count()); }
void pick(results out, std::tuple<long, std::optional<double>> value) {
  report(out, 5, std::get<0>(value) + std::get<1>(value).value_or(100));
}
void pick(results out, std::array<short, 3> value) { report(out, 6, value[2]); }
void pick(results out, settings value) { report(out, 7, value.weights(1) * value.probe.mass); }
void pick(results out, kiln::view<const particle> value) { report(out, 8, value(1).kind); }
void pick(results out, std::span<const float> value) { report(out, 9, value.back()); }
void pick(results out, kiln::view<const float, 2> value) { report(out, 10, value(1, 0)); }

void tie(float /*a*/, double /*b*/) {}
void tie(double /*a*/, float /*b*/) {}

int next_ticket() {
  static int last = 0;
  return ++last;
}

void outer::narrow(results out, signed char value, particle p, int ticket) {
  report(out, ticket, value * p.mass + p.kind);
}

void launch_other_own(results out) { kiln::launch("own", {}, out); }
