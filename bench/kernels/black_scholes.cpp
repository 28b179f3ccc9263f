// Black-Scholes prices of European calls and puts.

#include "harness/problem.hpp"

#include <cmath>

namespace black_scholes {

using namespace bench;

float normal_cdf(float x) { return 0.5f * std::erfc(-0.70710678f * x); }

[[kiln::kernel]] void kernel(kiln::view<float> call, kiln::view<float> put,
                             kiln::view<const float> spot, kiln::view<const float> strike,
                             kiln::view<const float> years, float rate, float volatility) {
  const index_t i = kiln::grid();
  if (i < call.size()) {
    const float s = spot(i), k = strike(i), t = years(i);
    const float deviation = volatility * std::sqrt(t);
    const float d1 = (std::log(s / k) + (rate + 0.5f * volatility * volatility) * t) / deviation;
    const float discounted = k * std::exp(-rate * t);
    const float price = s * normal_cdf(d1) - discounted * normal_cdf(d1 - deviation);
    call(i) = price;
    put(i) = price - s + discounted;
  }
}

template <class Price, class Index>
using signature = void(Price* call, Price* put, const float* spot, const float* strike,
                       const float* years, float rate, float volatility, Index n);
signature<float, index_t> plain;
signature<float, int> tuned;
signature<double, index_t> reference;

const registration registered("black_scholes", [](problem& p) {
  constexpr index_t n = floats_in_gibibyte;
  constexpr float rate = 0.02f;
  constexpr float volatility = 0.3f;
  const auto call = p.output<float>(n);
  const auto put = p.output<float>(n);
  const float* spot = p.input<float>(n, 5, 30);
  const float* strike = p.input<float>(n, 1, 100);
  const float* years = p.input<float>(n, 0.25, 10);
  p.tolerance = 1e-4;

  const auto launch = [=](auto side, const kiln::launch_config& config, auto* calls, auto* puts) {
    launch_cuda(side, config, calls, puts, spot, strike, years, rate, volatility, n);
  };
  p.reference = [=] { launch(reference, cover(n, 256), call.expected, put.expected); };
  p.plain = [=](dims block) { launch(plain, cover(n, block), call.data, put.data); };
  p.tuned = [=](dims block) { launch(tuned, cover(n / 4, block), call.data, put.data); };
  p.kiln = [=](dims block) {
    const auto all = [](auto* data) { return kiln::device_view(data, n); };
    kiln::launch(kernel, cover(n, block), all(call.data), all(put.data), all(spot), all(strike),
                 all(years), rate, volatility);
  };
});

} // namespace black_scholes
