// Prices European options by simulation, one block for each record, and checks every price against
// the formula of Black and Scholes.
// Usage: monte_carlo [PATHS_PER_THREAD]

#include <kiln/kiln.hpp>
#include <kiln/random.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <numbers>
#include <vector>

enum class right : signed char { put = -1, call = 1 };

struct option {
  right kind;
  float spot, strike, years, rate, volatility;
  double price = 0;
  double standard_error = 0;

  float sign() const { return static_cast<float>(kind); }
  float discount() const { return std::exp(-rate * years); }
  float spread() const { return volatility * std::sqrt(years); }

  /// Today's value of the payoff, if the market ends `z` standard deviations from its mean.
  float payoff(float z) const {
    const float end = spot * std::exp(spread() * (z - spread() / 2));
    return std::max(sign() * (end - strike * discount()), 0.f);
  }

  double closed_form() const {
    const auto share_below = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
    const double d = std::log(spot / (strike * discount())) / spread() + spread() / 2;
    return sign() * (spot * share_below(sign() * d) -
                     strike * discount() * share_below(sign() * (d - spread())));
  }
};

constexpr int threads_per_option = 256;

[[kiln::kernel]] void price(kiln::view<option> book, kiln::view<kiln::xoroshiro128p> states,
                            int paths_per_thread) {
  option& record = book(kiln::block_idx().x);
  const option terms = record;
  kiln::xoroshiro128p generator = states(kiln::grid());
  kiln::double2 sums{0, 0}; // of the payoffs, and of their squares
  for (int path = 0; path < paths_per_thread; ++path) {
    const double payoff = terms.payoff(kiln::normal<float>(generator));
    sums = sums + kiln::double2{payoff, payoff * payoff};
  }
  states(kiln::grid()) = generator; // so that another launch draws other numbers

  sums = kiln::block_reduce(sums, std::plus{});
  if (kiln::thread_idx().x == 0) {
    const double paths = double{threads_per_option} * paths_per_thread;
    record.price = sums.x / paths;
    record.standard_error = std::sqrt((sums.y / paths - record.price * record.price) / (paths - 1));
  }
}

int main(int argc, char** argv) try {
  char* rest = nullptr;
  const long paths = argc > 1 ? std::strtol(argv[1], &rest, 10) : 4096;
  if (argc > 2 || paths < 16 || paths > 1'000'000 || (rest && *rest)) {
    std::fputs("Usage: monte_carlo [PATHS_PER_THREAD], with 16 to 1000000 paths\n", stderr);
    return 2;
  }

  std::vector<option> book;
  for (const right kind : {right::call, right::put})
    for (const float years : {0.5f, 2.f})
      for (const float strike : {80.f, 90.f, 100.f, 110.f, 120.f})
        book.push_back({kind, 100, strike, years, 0.03f, 0.25f});

  auto states = kiln::create_xoroshiro128p_states(std::ssize(book) * threads_per_option, 1);
  kiln::launch(price, {book.size(), threads_per_option}, kiln::inout(book), states, paths);

  int outliers = 0;
  std::puts("kind  strike  years  simulated           closed form");
  for (const option& o : book) {
    const bool agrees = std::abs(o.price - o.closed_form()) <= 5 * o.standard_error;
    outliers += !agrees;
    std::printf("%-4s  %6.0f  %5.1f  %7.4f +- %.4f   %7.4f%s\n",
                o.kind == right::call ? "call" : "put", o.strike, o.years, o.price,
                o.standard_error, o.closed_form(), agrees ? "" : "  over 5 standard errors off");
  }
  return outliers == 0 ? 0 : 1;
} catch (const kiln::error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
